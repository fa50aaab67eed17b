"""The Python side and the R side of an audit."""
