# Notes each file that a script sources, and each folder of code that it lists, so that a recording can tell when one has changed.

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
  for (name in c("source", "sys.source", "parse")) {
    tracer <- bquote(if (!missing(file)) .(note)(file))
    suppressMessages(trace(name, tracer, print = FALSE, where = baseenv()))
  }
  has_code <- function(folder) length(Sys.glob(file.path(folder, "*.[Rr]"))) > 0
  for (name in c("list.files", "dir")) {
    tracer <- bquote(lapply(Filter(.(has_code), path), .(note)))
    suppressMessages(trace(name, tracer, print = FALSE, where = baseenv()))
  }

  attach(list(.rlogreg_sourced = function() sourced), name = "rlogreg_testing")
  NULL
})
