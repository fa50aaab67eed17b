"""From Python to machine code: all that needs Numba, which is imported only to compile."""

from rlogreg.numerics.native.compiler import intrinsics, routines, simd, wide

__all__ = ["intrinsics", "routines", "simd", "wide"]  # importing them teaches Numba
