"""What users call. Nothing here has numerics of its own."""
