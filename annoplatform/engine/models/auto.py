"""The default model."""

from annoplatform.engine.models.hierarchical import fit

__all__ = ["fit"]
