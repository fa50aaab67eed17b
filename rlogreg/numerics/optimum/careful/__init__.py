"""The slow solver that takes over where the quick one finds no proof. It needs SciPy."""
