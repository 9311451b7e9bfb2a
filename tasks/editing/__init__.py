"""Changing a project's items, classes and uploads after the fact."""
