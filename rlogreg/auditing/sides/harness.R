# Watches a script's four functions at work. It is loaded before the script, and keeps its
# own names out of the global environment, which belongs to the script.

local(envir = new.env(parent = baseenv()), {
  Sys.setenv(LANGUAGE = "en")  # optim's errors are known by their words
  runs <- list()
  last_call <- NULL
  imposed <- NULL

  shown <- function(x) {
    if (!is.numeric(x) && !is.logical(x)) return(deparse(x)[1])
    values <- sprintf("%.15g", as.double(x))
    if (length(unique(values)) == 1) return(values[1])
    paste0("c(", paste(utils::head(values, 10), collapse = ", "), if (length(values) > 10) ", ...", ")")
  }

  # With the defaults that ?optim gives.
  describe <- function(par, gr, others) {
    methods <- eval(formals(stats::optim)$method)
    method <- methods[pmatch(c(others[["method"]], methods)[1], methods)]
    is_bounded <- any(is.finite(c(others[["lower"]], others[["upper"]])))
    if (is_bounded && !identical(method, "Brent")) method <- "L-BFGS-B"
    maxit <- switch(method, "Nelder-Mead" = 500, SANN = 10000, 100)
    chosen <- list(method = method, maxit = maxit, reltol = sqrt(.Machine$double.eps))
    given <- sort(as.character(names(others[["control"]])), method = "radix")
    chosen[given] <- as.list(others[["control"]])[given]
    paste(collapse = ", ", c(
      paste(names(chosen), "=", vapply(chosen, shown, "")),
      if (identical(method, "Nelder-Mead")) "gradient not used" else if (is.null(gr)) "no gradient" else "gradient given",
      paste("start at", if (isTRUE(all(par == 0))) "zeros" else shown(par))
    ))
  }

  # Passes a call on to optim, and notes each evaluation, even if optim then fails.
  noted_optim <- function(par, fn, gr, ...) {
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
    last_call <<- list(par = par, gr = gr, others = list(...))
    n <- length(par)
    found <- list(par = rep(NaN, n), value = NaN, counts = c(NaN, NaN), convergence = NaN)
    on.exit({
      # The Hessian is taken afterwards, and is no part of the path.
      for_hessian <- if (is.null(found$hessian)) 0 else if (is.null(gr)) 4 * n^2 else 2 * n
      path <- seq_len(max(0, length(points) - for_hessian))
      kinds <- is_gradient[path]
      runs[[length(runs) + 1L]] <<- as.double(c(
        n, length(path), found$value, found$counts, found$convergence, found$par,
        kinds, unlist(points[path]), unlist(results[path][!kinds]), unlist(results[path][kinds])
      ))
    })
    found <- stats::optim(par, noting(fn, FALSE), if (!is.null(gr)) noting(gr, TRUE), ...)
    found
  }

  imposed_optim <- function(par, fn, gr, ..., method) {
    noted_optim(rep_len(imposed$start, length(par)), fn, if (imposed$gradient) gr, ...,
                method = imposed$method, control = as.list(imposed$control))
  }

  # Stands in for optim. Settings are imposed only on rlogreg's own script.
  watched_optim <- function(par, fn, gr = NULL, ...) {
    (if (is.null(imposed)) noted_optim else imposed_optim)(par = par, fn = fn, gr = gr, ...)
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

  observe <- function(X, y, Lambda, probe, is_one_vs_all, call = NULL) {
    imposed <<- call
    last_call <<- NULL
    on.exit(imposed <<- NULL)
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
    seen$settings <- if (is.null(last_call)) "" else describe(last_call$par, last_call$gr, last_call$others)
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
  read_text <- function(path, numeric, encoding, sep, escapes, bare_times, dec, skip,
                        comments, width, padded) {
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
    for (j in numeric) if (is.character(table[[j]])) {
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

  use_utf8 <- function(category) {
    works <- function(locale) nzchar(suppressWarnings(Sys.setlocale(category, locale)))
    works("en_US.UTF-8") || works("C.UTF-8")
  }

  # Says whether it worked. Setting the locale again undoes it.
  sort_in_english <- function() {
    if (!(capabilities("ICU") && use_utf8("LC_COLLATE"))) return(FALSE)
    icuSetCollate(locale = "en_US")
    sorted <- c("_z", "1", "a", "A", "b", "B", "\u00e9", "f")
    identical(sort(rev(sorted)), sorted)
  }

  # The formula is the port's own spelling of a checked tree. Its functions are R's, whatever
  # the script has defined.
  by_formula <- function(table, formula) {
    before <- vapply(c("LC_CTYPE", "LC_COLLATE"), Sys.getlocale, "")
    on.exit(Map(Sys.setlocale, names(before), before))
    if (!l10n_info()[["UTF-8"]]) use_utf8("LC_CTYPE")  # or R cannot read every name
    sorts_in_english <- sort_in_english()
    formula <- eval(parse(text = formula, keep.source = FALSE, encoding = "UTF-8"), asNamespace("stats"))
    rownames(table) <- NULL
    frame <- stats::model.frame(formula, table, na.action = stats::na.omit)
    X <- stats::model.matrix(stats::terms(frame), frame)[, -1, drop = FALSE]
    y <- frame[[1]]
    oldClass(y) <- setdiff(oldClass(y), "AsIs")
    list(
      X = unname(X), y = if (is.matrix(y)) as.vector(y) else unname(y), names = enc2utf8(as.character(colnames(X))),
      rows = as.integer(rownames(frame)), sorts_in_english = sorts_in_english
    )
  }

  # Without a formula, the last of the columns holds the labels.
  prepare <- function(table, steps) {
    last <- length(table)
    data <- if (is.null(steps$formula)) {
      split_table(table, -last, last)
    } else {
      by_formula(stats::setNames(table, steps$names), steps$formula)
    }
    if (isTRUE(steps$scale)) data$X[] <- scale(data$X)
    if (!is.null(label <- steps$positive)) {
      is_number <- is.numeric(data$y) || is.logical(data$y)
      by_value <- is_number & data$y %in% utils::type.convert(label, as.is = TRUE)
      data$is_positive <- as.double(as.character(data$y) == label | by_value)
    }
    data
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
    .rlogreg_read = function(path, columns, numeric, steps, name = NULL, ...) {
      table <- if (is.null(name)) read_text(path, numeric, ...) else read_binary(path, name)
      prepare(table[columns], steps)
    }
  ))
  NULL
})
