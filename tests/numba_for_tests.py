"""Lets a test call routines and instructions, which only compiled code can."""

import numba

import rlogreg.numerics.native.compiler  # noqa: F401  (it teaches Numba)

compiled = numba.njit(error_model="numpy")
