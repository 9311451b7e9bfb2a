"""Figures and plain sentences from a fit, shared by the dashboards and the offline report."""
