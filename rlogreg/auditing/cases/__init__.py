"""The inputs that both sides are given."""
