"""The findings in words, for the terminal and the reports alike."""
