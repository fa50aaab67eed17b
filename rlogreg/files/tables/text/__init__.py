"""A text file's dialect, header and cells."""
