"""Checked inputs, one-vs-all training, prediction and diagnosis."""
