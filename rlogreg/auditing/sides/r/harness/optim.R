# Watches the script's calls of optim.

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
