"""Verdicts on what the two sides gave."""
