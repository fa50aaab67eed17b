# Runs one request for RSession. It lives apart from the global environment, so that a
# user's script can neither see it nor change the functions that it relies on.

local(envir = new.env(parent = baseenv()), {
  refuse_to_quit <- function(...) stop("the R code called quit()", call. = FALSE)
  attach(list(q = refuse_to_quit, quit = refuse_to_quit), name = "rlogreg", warn.conflicts = FALSE)
  options(device = function(...) grDevices::pdf(NULL))

  evaluate <- function(code) {
    eval(parse(text = code, keep.source = FALSE), globalenv())
  }

  find_function <- function(name) {
    parts <- strsplit(name, "::", fixed = TRUE)[[1]]
    found <- if (length(parts) == 2) {
      getExportedValue(parts[1], parts[2])
    } else {
      get0(name, globalenv(), mode = "function")
    }
    if (!is.function(found)) stop("there is no function called ", name, call. = FALSE)
    found
  }

  actions <- list(
    eval = evaluate,
    source = function(path) {
      previous <- setwd(dirname(path))
      on.exit(setwd(previous))
      evaluate(readLines(path, warn = FALSE))
      NULL
    },
    call = function(name, arguments) do.call(find_function(name), arguments, envir = globalenv()),
    assign = function(name, value) {
      assign(name, value, envir = globalenv())
      NULL
    }
  )

  function(action, arguments) {
    reply <- list(value = NULL, error = NULL, output = NULL, warnings = character())
    reply$output <- utils::capture.output(invisible(tryCatch(
      withCallingHandlers(
        reply["value"] <- list(do.call(actions[[action]], arguments)),
        warning = function(condition) {
          reply$warnings <<- c(reply$warnings, conditionMessage(condition))
          invokeRestart("muffleWarning")
        }
      ),
      error = function(condition) reply$error <<- conditionMessage(condition)
    )))
    reply
  }
})
