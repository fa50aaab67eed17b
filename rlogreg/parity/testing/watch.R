# Notes each file that a script sources, so that a recording can tell when one has changed.

local(envir = new.env(parent = baseenv()), {
  sourced <- character()

  note <- function(file) {
    if (inherits(file, "file")) file <- summary(file)$description
    if (is.character(file) && length(file) == 1 && file.exists(file)) {
      path <- normalizePath(file, "/")
      # R's own files are not on the machine that replays.
      not_the_projects <- paste0(normalizePath(c(R.home(), .libPaths(), tempdir()), "/"), "/")
      if (!any(startsWith(path, not_the_projects))) sourced <<- union(sourced, path)
    }
  }
  for (name in c("source", "sys.source")) {
    tracer <- bquote(if (!missing(file)) .(note)(file))
    suppressMessages(trace(name, tracer, print = FALSE, where = baseenv()))
  }

  attach(list(.rlogreg_sourced = function() sourced), name = "rlogreg_testing")
  NULL
})
