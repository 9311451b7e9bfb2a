"""Collect annotations from a crowd and score their quality live."""
