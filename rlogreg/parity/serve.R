# Answers the requests of an RSession, which come and go in R's own serialisation. It lives apart
# from the global environment, so that a user's script can neither see it nor change the functions
# that it relies on. rpy2 calls `answer` itself; under Rscript, the loop at the end does.

local(envir = new.env(parent = baseenv()), {
  settings <- Sys.getenv(paste0("RLOGREG_", c("SESSION", "PORT", "KEY", "SERVE")))
  Sys.unsetenv(names(settings))
  session <- settings[["RLOGREG_SESSION"]]

  refuse_to_quit <- function(...) stop("the R code called quit()", call. = FALSE)
  attach(list(q = refuse_to_quit, quit = refuse_to_quit), name = "rlogreg", warn.conflicts = FALSE)
  options(device = function(...) grDevices::pdf(NULL))

  # Handles ----

  held <- list()
  numbers <- if (getRversion() >= "4.2.0") utils::hashtab("address")

  number_of <- function(object) {
    number <- if (!is.null(numbers)) utils::gethash(numbers, object)
    if (is.null(number)) {
      number <- length(held) + 1L
      held[number] <<- list(object)
      if (!is.null(numbers)) utils::sethash(numbers, object, number)
    }
    number
  }

  # An environment, because serialize asks its hook about nothing else.
  handle_for <- function(object) {
    lines <- tryCatch(suppressWarnings(deparse(object, nlines = 4L)), error = function(e) "")
    text <- iconv(enc2utf8(lines), "UTF-8", "UTF-8", sub = "byte")
    text <- substr(paste(trimws(text), collapse = " "), 1L, 120L)
    number <- sprintf("%d", number_of(object))
    fields <- c("rlogreg handle", session, number, typeof(object), text, class(object))
    list2env(list(fields = fields), parent = emptyenv())
  }

  object_for <- function(fields) {
    if (fields[2] != session) {
      stop("the handle of `", fields[5], "` belongs to another R session, or to one that has ended")
    }
    number <- as.integer(fields[3])
    if (number < 1L || number > length(held)) stop("there is no handle with the number ", number)
    held[[number]]
  }

  # The value with handles for all that has no Python form, or NULL if it needs none.
  with_handles <- function(value) {
    if (is.null(value)) return(NULL)
    if (isS4(value) || !(is.atomic(value) || typeof(value) == "list")) return(handle_for(value))
    changed <- NULL
    if (is.list(value)) {
      items <- lapply(unclass(value), with_handles)
      needed <- !vapply(items, is.null, NA)
      if (any(needed)) {
        changed <- unclass(value)
        changed[which(needed)] <- items[needed]
        attr(changed, "class") <- attr(value, "class", exact = TRUE)
      }
    }
    for (name in names(attributes(value))) {
      part <- with_handles(attr(value, name, exact = TRUE))
      if (!is.null(part)) {
        if (is.null(changed)) changed <- value
        attr(changed, name) <- part
      }
    }
    changed
  }

  # Requests ----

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

  # do.call would run an argument that is code. A formula gives itself.
  as_argument <- function(value) {
    is_code <- is.symbol(value) || typeof(value) == "bytecode" ||
      is.call(value) && !(is.object(value) && identical(.subset2(value, 1L), quote(`~`)))
    if (is_code) enquote(value) else value
  }

  actions <- list(
    eval = evaluate,
    source = function(path) {
      previous <- setwd(dirname(path))
      on.exit(setwd(previous))
      evaluate(readLines(path, warn = FALSE))
      NULL
    },
    call = function(name, arguments) {
      do.call(find_function(name), lapply(arguments, as_argument), envir = globalenv())
    },
    assign = function(name, value) {
      assign(name, value, envir = globalenv())
      NULL
    }
  )

  perform <- function(request) {
    request <- unserialize(request, object_for)
    value <- list(do.call(actions[[request[[1L]]]], request[-1L], quote = TRUE))
    changed <- with_handles(value[[1L]])
    if (is.null(changed)) value else list(changed)
  }

  # R code may close any connection, and the next one that it opens then takes the same number.
  is_open <- function(connection) {
    any(getAllConnections() == connection) &&
      identical(attr(getConnection(connection), "conn_id"), attr(connection, "conn_id"))
  }

  printed_lines <- function(printed) {
    for (i in seq_len(sink.number())) sink()
    if (!is_open(printed)) return(NULL)
    bytes <- rawConnectionValue(printed)
    close(printed)
    if (length(bytes)) strsplit(rawToChar(bytes), "\n", fixed = TRUE, useBytes = TRUE)[[1L]]
  }

  framed <- function(bytes) c(writeBin(as.double(length(bytes)), raw(), endian = "big"), bytes)

  answer <- function(request) {
    value <- list(NULL)
    error <- warnings <- NULL
    printed <- rawConnection(raw(), "w")
    sink(printed)
    tryCatch(
      withCallingHandlers(
        value <- perform(request),
        warning = function(condition) {
          warnings <<- c(warnings, as.character(conditionMessage(condition)))
          invokeRestart("muffleWarning")
        }
      ),
      error = function(condition) error <<- c(as.character(conditionMessage(condition)), "")
    )
    reply <- c(value, list(error, printed_lines(printed), warnings))
    # Format 2 spells out what 3 leaves as a recipe that only R can follow.
    framed(serialize(reply, NULL, version = 2L, refhook = function(handle) handle$fields))
  }

  greeting <- framed(serialize(NULL, NULL, version = 3L)) # it names R's encoding

  # The channel under Rscript ----

  connect <- function() {
    previous <- options(socketOptions = "no-delay")
    on.exit(options(previous))
    port <- as.integer(settings[["RLOGREG_PORT"]])
    month <- 31 * 24 * 3600 # the longest wait that every system allows
    channel <- socketConnection("127.0.0.1", port, blocking = TRUE, open = "r+b", timeout = month)
    writeBin(charToRaw(settings[["RLOGREG_KEY"]]), channel)
    channel
  }

  if (nzchar(settings[["RLOGREG_PORT"]])) {
    channel <- connect()
    writeBin(greeting, channel)
    while (length(size <- readBin(channel, "double", endian = "big"))) {
      request <- readBin(channel, "raw", size)
      reply <- answer(request)
      if (!is_open(channel)) channel <- connect()
      writeBin(reply, channel)
    }
    quit("no")
  }

  list(greeting, answer)
})
