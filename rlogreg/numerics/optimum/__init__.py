"""The converged solver, which finds the true minimum."""
