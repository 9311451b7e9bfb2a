"""Audits of written data. Importing this package loads scikit-learn."""

from annoplatform.analysis.audit.report import Audit, audit

__all__ = ["Audit", "audit"]
