"""Whole calls on arrays. The folders below hold the solvers and what they are built from."""
