"""Regression tests of a port that need R once: `check`, and recordings of R's answers."""
