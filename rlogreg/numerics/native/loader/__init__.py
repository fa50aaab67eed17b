"""Find a kernel's machine code and make it callable, without importing Numba."""
