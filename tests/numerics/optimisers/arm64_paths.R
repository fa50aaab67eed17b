# Prints arm64_paths.json: every call that optim makes on a few small problems, in hexadecimal.
# The stored file comes from Debian's R for arm64 Linux, run under QEMU as a Neoverse N1:
#   Rscript arm64_paths.R > arm64_paths.json

valley <- function(x) 100 * (x[2] - x[1]^2)^2 + (1 - x[1])^2 + (x[3] - x[1] * x[2])^2
slope <- function(x) {
  a <- x[2] - x[1]^2
  b <- x[3] - x[1] * x[2]
  c(-400 * x[1] * a - 2 * (1 - x[1]) - 2 * b * x[2], 200 * a - 2 * b * x[1], 2 * b)
}
rough <- function(x) valley(x) + 50 * sin(997 * x[1] + 313 * x[2] * x[3]) # makes a simplex shrink

# Gives these values in turn, and then the last for ever.
scripted <- function(...) {
  values <- c(...)
  calls <- 0
  function(x) values[min(calls <<- calls + 1, length(values))]
}
# The second trial's cost of 0 is just enough, unless the limit is rounded only once.
close_call <- scripted(51 * 0.2 * 1e-4, 1, 0, -1)

quoted <- function(x) paste0('"', paste(sprintf("%a", as.double(x)), collapse = " "), '"')

path <- function(name, method, fn, gr, ...) {
  control <- list(...)
  calls <- character()
  watched <- function(kind, f) {
    function(x) {
      result <- f(x)
      calls <<- c(calls, sprintf('["%s", %s, %s]', kind, quoted(x), quoted(result)))
      result
    }
  }
  start <- c(-1.2, 1, 0.3)
  found <- optim(start, watched("fn", fn), if (!is.null(gr)) watched("gr", gr),
    method = method, control = control
  )
  settings <- paste0('"', names(control), '": ', vapply(control, quoted, ""), collapse = ", ")
  sprintf(
    '"%s": {"method": "%s", "start": %s,\n"control": {%s},\n"par": %s, "value": %s, "calls": [\n%s]}',
    name, method, quoted(start), settings, quoted(found$par), quoted(found$value),
    paste(calls, collapse = ",\n")
  )
}

sizes <- c(0.7, 1.3, 11)
paths <- c(
  path("BFGS", "BFGS", valley, slope, maxit = 20),
  path("scaled", "BFGS", valley, slope, maxit = 8, parscale = sizes, fnscale = 3.7),
  path("differences", "BFGS", valley, NULL, maxit = 5, parscale = sizes, fnscale = 3.7),
  path("close call", "BFGS", close_call, function(x) c(7, 1, 1), maxit = 2),
  path("simplex", "Nelder-Mead", valley, NULL, maxit = 50, alpha = 0.9, beta = 0.43, gamma = 2.3),
  path("shrinking", "Nelder-Mead", rough, NULL,
    maxit = 50, alpha = 1.1, beta = 0.37, gamma = 2.7, parscale = sizes, fnscale = 3.7
  )
)
cat(sprintf(
  '{"made_by": "arm64_paths.R in %s on %s", "paths": {\n%s}}\n',
  R.version.string, R.version$platform, paste(paths, collapse = ",\n")
))
