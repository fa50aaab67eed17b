"""The processes that run R for a session, under rpy2 or Rscript, and the channel to them."""
