"""The steps around a fit: from a table to a model, and from a model to its tables."""
