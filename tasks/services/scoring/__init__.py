"""Scoring at three speeds: `live` updates, and the refits and Gibbs samples of `runs`."""
