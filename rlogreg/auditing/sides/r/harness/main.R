# Watches a script's four functions at work. It is loaded before the script, and keeps its
# own names out of the global environment, which belongs to the script.
# Run it with its own folder as the working directory.

local(envir = new.env(parent = baseenv()), {
  Sys.setenv(LANGUAGE = "en")  # optim's errors are known by their words
  for (part in c("optim", "observing", "tables")) sys.source(paste0(part, ".R"), environment())

  attach(name = "rlogreg_harness", warn.conflicts = FALSE, list(
    optim = watched_optim,
    `::` = watched_namespace,
    .rlogreg_observe = observe,
    .rlogreg_public_data = public_data,
    .rlogreg_read = function(path, columns, numeric, steps, name = NULL, ...) {
      table <- if (is.null(name)) read_text(path, numeric, ...) else read_binary(path, name)
      prepare(table[columns], steps)
    }
  ))
  NULL
})
