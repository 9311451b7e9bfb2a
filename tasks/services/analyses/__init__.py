"""Evaluations, audits and comparisons of versions: at once if small, else by a job."""
