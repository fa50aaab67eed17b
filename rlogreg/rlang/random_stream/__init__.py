"""R's random numbers: set.seed, and the functions that draw after it."""
