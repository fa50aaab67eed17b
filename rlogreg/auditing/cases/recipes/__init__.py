"""What each generated case is to be: drawn by Hypothesis, or else scheduled."""
