"""A failing case as an R script and a Python script, each of which shows the failure alone."""

from rlogreg.auditing.reports.reproducers.writing import write

__all__ = ["write"]
