"""The evidence that the port equals an R script, and its reports."""
