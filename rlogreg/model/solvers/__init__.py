"""The solvers: a file each, and in `table` all that the rest of the package knows of them."""
