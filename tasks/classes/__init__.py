"""Renaming, merging, adding, removing and reordering a project's classes."""
