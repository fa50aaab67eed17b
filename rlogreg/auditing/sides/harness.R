# Watches a script's four functions at work. It is loaded before the script, and keeps its
# own names out of the global environment, which belongs to the script.

local(envir = new.env(parent = baseenv()), {
  runs <- list()
  settings <- ""

  describe <- function(par, gr, others) {
    chosen <- list(method = "Nelder-Mead", maxit = 100, reltol = sqrt(.Machine$double.eps))
    chosen[names(others[["control"]])] <- others[["control"]]
    if (!is.null(others[["method"]])) chosen$method <- others[["method"]]
    paste(collapse = ", ", c(
      paste(names(chosen), "=", vapply(chosen, function(x) deparse(x)[1], "")),
      if (is.null(gr)) "no gradient" else "gradient given",
      if (isTRUE(all(par == 0))) "start at zeros" else "start not at zeros"
    ))
  }

  # Stands in for optim: it passes the script's own call on, and notes each evaluation.
  watched_optim <- function(par, fn, gr = NULL, ...) {
    points <- results <- list()
    is_gradient <- logical()
    noting <- function(f, kind) {
      force(f)
      function(.par, ...) {
        result <- f(.par, ...)
        at <- length(points) + 1L
        points[[at]] <<- .par
        results[[at]] <<- result
        is_gradient[at] <<- kind
        result
      }
    }
    found <- stats::optim(par, noting(fn, FALSE), if (!is.null(gr)) noting(gr, TRUE), ...)
    settings <<- describe(par, gr, list(...))
    runs[[length(runs) + 1L]] <<- as.double(c(
      length(par), length(points), found$value, found$counts, found$convergence, found$par,
      is_gradient, unlist(points), unlist(results[!is_gradient]), unlist(results[is_gradient])
    ))
    found
  }

  watched_namespace <- function(pkg, name) {
    pkg <- as.character(substitute(pkg))
    name <- as.character(substitute(name))
    if (pkg == "stats" && name == "optim") watched_optim else getExportedValue(pkg, name)
  }

  script <- function(name) {
    found <- get0(name, globalenv(), mode = "function")
    if (is.null(found)) stop("the script has no function called ", name, call. = FALSE)
    found
  }

  observe <- function(X, y, Lambda, probe, is_one_vs_all) {
    functions <- Map(script, c("CostFunction", "GradFunction", "TrainLogisticReg", "OneVsAllFunction"))
    target <- if (is_one_vs_all) as.double(y == y[1]) else y
    seen <- list()
    attempt <- function(work) {
      tryCatch(work, error = function(condition) seen$error <<- conditionMessage(condition))
    }

    assign("m", nrow(X), envir = globalenv())
    attempt({
      seen$cost <- as.double(functions$CostFunction(cbind(1, X), target, probe, Lambda))
      seen$gradient <- as.double(functions$GradFunction(cbind(1, X), target, probe, Lambda))
    })

    # A fit must not depend on what an earlier one left behind.
    assign("m", 2 * nrow(X) + 3, envir = globalenv())
    runs <<- list()
    attempt({
      seen$printed <- utils::capture.output(
        fit <- if (is_one_vs_all) functions$OneVsAllFunction(X, y, Lambda) else functions$TrainLogisticReg(X, y, Lambda)
      )
      theta <- if (is_one_vs_all) as.matrix(fit$Theta) else t(as.double(fit))
      seen$theta <- matrix(as.double(theta), nrow(theta))
      if (is_one_vs_all) {
        table <- as.data.frame(fit$Predict)
        seen$classes <- as.character(rownames(theta))
        seen$Final <- as.double(table[["Final"]])
        probabilities <- unlist(table[names(table) != "Final"], use.names = FALSE)
        seen$probabilities <- matrix(as.double(probabilities), nrow(table))
      }
    })
    seen$runs <- runs
    seen$settings <- settings
    seen
  }

  read_lines <- function(path, encoding) {
    plain <- function(name) gsub("[^A-Z0-9]", "", toupper(sub("mac-roman", "macintosh", name)))
    known <- c(iconvlist()[plain(iconvlist()) == plain(encoding)], encoding)[1]
    input <- gzfile(path, "rb")  # for any compression, or none
    on.exit(close(input))
    chunks <- list()
    while (length(chunk <- readBin(input, "raw", 2^24))) chunks <- c(chunks, list(chunk))
    text <- rawConnection(iconv(list(unlist(chunks)), known, "UTF-8", toRaw = TRUE)[[1]])
    on.exit(close(text), add = TRUE)
    lines <- readLines(text, encoding = "UTF-8", warn = FALSE)
    replace(lines, 1, sub("^\ufeff", "", lines[1]))
  }

  # The file's layout comes from the caller; R cuts the cells and reads them itself.
  read_text <- function(path, features, target, encoding, sep, escapes, bare_times, dec, skip,
                        comments, width, padded, has_text_labels) {
    lines <- read_lines(path, encoding)
    lines <- lines[seq_along(lines) > skip]
    is_comment <- nzchar(lines) & lines %in% comments
    if (nzchar(sep)) lines <- lines[!is_comment]
    # R reads escaped quotes only between spaces.
    if (nzchar(sep) && escapes) lines <- gsub('\\"', '""', lines, fixed = TRUE)
    if (bare_times) lines <- gsub("(\\d{4}-\\d\\d-\\d\\d) (\\d\\d:)", "\\1T\\2", lines)
    cells <- utils::read.table(
      text = lines, sep = sep, quote = "\"", colClasses = "character", col.names = seq_len(width),
      comment.char = if (!nzchar(sep) && any(is_comment)) "#" else "",
      fill = TRUE, strip.white = padded, encoding = "UTF-8"
    )
    is_blank <- function(column) !is.na(column) & !nzchar(trimws(column))
    cells <- cells[!Reduce(`&`, lapply(cells, is_blank)), , drop = FALSE]
    table <- utils::type.convert(cells, as.is = TRUE, dec = dec)
    thousands <- paste0("(?<=\\d)[ '\u2019\u00a0\u202f", setdiff(c(".", ","), dec), "](?=\\d{3})")
    for (j in c(features, if (!has_text_labels) target)) if (is.character(table[[j]])) {
      table[[j]] <- utils::type.convert(gsub(thousands, "", table[[j]], perl = TRUE), as.is = TRUE, dec = dec)
    }
    table
  }

  # The named object, or else a data frame before a matrix, and a matrix before a table of counts.
  choose_table <- function(objects, name) {
    if (nzchar(name)) return(objects[[name]])
    objects <- as.list(objects, all.names = TRUE)
    is_matrix <- function(x) is.matrix(x) && !is.table(x)
    c(Filter(is.data.frame, objects), Filter(is_matrix, objects), Filter(is.table, objects))[[1]]
  }

  read_binary <- function(path, name) {
    file <- gzfile(path, "rb")
    is_workspace <- identical(readBin(file, "raw", 2), charToRaw("RD"))
    close(file)
    if (is_workspace) load(path, objects <- new.env())
    table <- as.data.frame(if (is_workspace) choose_table(objects, name) else readRDS(path))
    # Columns are asked for by position, and a matrix counts for each of its own.
    spread <- function(x) if (is.matrix(x)) lapply(seq_len(ncol(x)), function(j) x[, j]) else list(x)
    columns <- do.call(c, lapply(unname(as.list(table)), spread))
    structure(columns, names = seq_along(columns), row.names = seq_len(nrow(table)), class = "data.frame")
  }

  split_table <- function(table, features, target) {
    as_number <- function(x) as.double(if (is.character(x) || is.factor(x)) as.logical(trimws(x)) else x)
    numbers <- unlist(lapply(table[features], as_number), use.names = FALSE)
    list(X = matrix(as.double(numbers), nrow(table)), y = table[[target]])
  }

  public_data <- function(package, name, target) {
    if (!nzchar(system.file(package = package))) {
      stop("the R package ", package, " is missing; run install.packages(\"", package, "\")", call. = FALSE)
    }
    objects <- new.env()
    utils::data(list = name, package = package, envir = objects)
    table <- objects[[name]]
    split_table(table, names(table) != target, target)
  }

  attach(name = "rlogreg_harness", warn.conflicts = FALSE, list(
    optim = watched_optim,
    `::` = watched_namespace,
    .rlogreg_observe = observe,
    .rlogreg_public_data = public_data,
    .rlogreg_read = function(path, features, target, name = NULL, ...) {
      table <- if (is.null(name)) read_text(path, features, target, ...) else read_binary(path, name)
      split_table(table, features, target)
    }
  ))
  NULL
})
