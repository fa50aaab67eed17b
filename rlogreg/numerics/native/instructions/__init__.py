"""Operations that Numba lacks, each defined by the LLVM that it emits."""
