# Calls a script's functions on one case.

first_options <- options()[c("matprod", "scipen", "OutDec", "digits", "warn")]

# Undoes, for a while, the options that a script may have set.
with_first_options <- function(work) {
  before <- options(first_options)
  on.exit(options(before))
  work
}

# Whether the error now being raised is one that the script asks for, as an input guard does.
is_deliberate <- function() {
  frames <- seq_len(sys.nframe())
  is_stop <- function(i) identical(sys.function(i), stop) || identical(sys.function(i), stopifnot) || identical(sys.function(i), match.arg)
  is_own <- function(i) !environmentName(topenv(sys.frame(i))) %in% c("base", "stats")
  any(vapply(frames, is_stop, NA) & vapply(sys.parents()[frames], is_own, NA))
}

# A case has X as a matrix, with `features`, `form`, y, Lambda, `probe`, `is_one_vs_all`, the
# `direct_calls` to make, `is_fitted`, and perhaps a `call` of optim to impose.
observe_with <- function(functions, home, case) {
  X <- case$X
  colnames(X) <- case$features
  y <- case$y
  seen <- list(values = list(), names = list(), notes = character())
  add <- function(found) for (part in names(found)) seen[[part]] <<- c(seen[[part]], found[[part]])
  attempt <- function(callable, work) {
    if (is.null(callable)) return()
    is_guard <- FALSE
    tryCatch(withCallingHandlers(work, error = function(condition) is_guard <<- is_deliberate()), error = function(condition) {
      seen$error <<- conditionMessage(condition)
      seen$is_broken <<- isTRUE(seen$is_broken) || !is_guard || always_stops(body_of(callable$name))
    })
  }
  imposed <<- case$call
  on.exit(imposed <<- NULL)

  assign("m", nrow(X), home)
  target <- if (case$is_one_vs_all) as.double(y == y[1]) else y
  for (quantity in case$direct_calls) {
    callable <- functions[[c(cost = "CostFunction", gradient = "GradFunction")[[quantity]]]]
    attempt(callable, sheltered(seen$values[[quantity]] <- as.double(
      call_with(callable, X = cbind(1, X), y = target, Theta = case$probe, Lambda = case$Lambda, m = nrow(X))
    )))
  }

  # A fit must not depend on what an earlier one left behind.
  assign("m", 2 * nrow(X) + 3, home)
  runs <<- list()
  callable <- if (case$is_fitted) functions[[if (case$is_one_vs_all) "OneVsAllFunction" else "TrainLogisticReg"]]
  attempt(callable, {
    given <- switch(case$form, matrix = X, "data frame" = as.data.frame(X), vector = as.vector(X))
    printed <- sheltered(fit <- call_with(callable, X = given, y = y, Lambda = case$Lambda, m = nrow(X)))
    add(if (case$is_one_vs_all) one_vs_all_result(fit, callable$name, y) else single_result(fit, callable$name))
    add(printing_in(printed, vapply(runs, `[[`, 0, "value")))
  })
  single <- functions$TrainLogisticReg
  if (case$is_one_vs_all && !is.null(seen$values$theta) && isTRUE(single$is_apart)) attempt(single, {
    of_whole_fit <- runs
    sheltered(fit <- call_with(single, X = X, y = target, Lambda = case$Lambda, m = nrow(X)))
    seen$single_theta <- as.double(single_result(fit, single$name)$values$theta)
    runs <<- of_whole_fit
  })
  add(list(notes = sprintf("The script's functions would %s, which the audit did not carry out.", take_withheld())))
  c(seen, list(runs = lapply(runs, `[[`, "flat"), settings = settings_behind(seen$values$theta), altered = if (has_altered(X)) TRUE))
}

# The functions of rlogreg's own script, in a home that they take for the global environment.
load_original <- function(path) {
  home <- new.env(parent = baseenv())
  home$optim <- watched_optim
  home$globalenv <- function() home
  eval(parse(path, keep.source = FALSE), home)
  list(home = home, functions = callables(stats::setNames(nm = names(ROLES)), home))
}
