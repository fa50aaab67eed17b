# Watches the script's calls of optim.

real_optim <- stats::optim
runs <- list()
imposed <- NULL

CONTROLS <- c(
  "trace", "fnscale", "parscale", "ndeps", "maxit", "abstol", "reltol", "alpha", "beta", "gamma",
  "REPORT", "warn.1d.NelderMead", "type", "lmm", "factr", "pgtol", "temp", "tmax"
)

# Takes the arguments as optim does. Its own dots are the cost's, and are left alone.
settings_of <- function(par, gr, ..., method = NULL, lower = -Inf, upper = Inf, control = list()) {
  methods <- eval(formals(real_optim)$method)
  method <- methods[pmatch(c(method, methods)[1], methods)]
  if (is.na(method)) return(NULL)
  is_bounded <- any(is.finite(c(lower, upper)))
  control <- as.list(control)
  control <- control[names(control) %in% CONTROLS & !duplicated(names(control), fromLast = TRUE)]
  list(
    method = if (is_bounded && method != "Brent") "L-BFGS-B" else method,
    start = as.double(par), control = lapply(control[lengths(control) > 0], as.double),
    gradient = !is.null(gr), is_bounded = is_bounded
  )
}

# The distinct settings of the calls that gave a row of theta or, if none did, of all calls.
settings_behind <- function(theta) {
  rows <- lapply(seq_len(NROW(theta)), function(k) theta[k, ])
  gave_a_row <- function(run) any(vapply(rows, identical, NA, run$par))
  chosen <- Filter(gave_a_row, runs)
  settings <- lapply(if (length(chosen)) chosen else runs, `[[`, "settings")
  unique(settings[lengths(settings) > 0], fromLast = TRUE)
}

# Whether optim was given matrices for the cost, and none of them is X, with or without its ones.
has_altered <- function(X) {
  is_x <- function(given) is.numeric(given) && NROW(given) == nrow(X) && identical(as.double(utils::tail(c(given), length(X))), as.double(X))
  any(vapply(runs, function(run) any(vapply(run$matrices, ncol, 0L) > 1) && !any(vapply(run$matrices, is_x, NA)), NA))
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
  settings <- settings_of(par = par, gr = gr, ...)
  matrices <- tryCatch(Filter(is.matrix, list(...)), error = function(unset) list())
  n <- length(par)
  found <- list(par = rep(NaN, n), value = NaN, counts = c(NaN, NaN), convergence = NaN)
  on.exit({
    # The Hessian is taken afterwards, and is no part of the path.
    for_hessian <- if (is.null(found$hessian)) 0 else if (is.null(gr)) 4 * n^2 else 2 * n
    path <- seq_len(max(0, length(points) - for_hessian))
    kinds <- is_gradient[path]
    flat <- as.double(c(
      n, length(path), found$value, found$counts, found$convergence, found$par,
      kinds, unlist(points[path]), unlist(results[path][!kinds]), unlist(results[path][kinds])
    ))
    runs[[length(runs) + 1L]] <<- list(flat = flat, par = as.double(found$par), value = found$value, settings = settings, matrices = matrices)
  })
  found <- real_optim(par, noting(fn, FALSE), if (!is.null(gr)) noting(gr, TRUE), ...)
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

watch_optim <- function() replace_function("stats", "optim", function(real) watched_optim)
