"""Operations that Numba lacks. Only compiled code can call them: `compiler` gives each its body."""
