"""All that knows of Numba's internals, LLVM, SIMD or threads."""
