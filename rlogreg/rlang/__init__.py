"""R as a language: its values, its numbers as text and its random stream."""
