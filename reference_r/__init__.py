"""The project's own R statement of the four functions."""
