"""The R side: a live R, and the harness that loads and watches a script in it."""
