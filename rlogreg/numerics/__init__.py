"""Arrays in, arrays out: R's arithmetic, R's optimiser and the converged solver."""
