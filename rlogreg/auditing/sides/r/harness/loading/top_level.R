# What a script's top level shows of how its owners use the functions.

passed_over <- list()  # its branches that did not run
QUIETING <- "verbose|quiet|silent|trace|print|progress|debug"

# A script asks these to tell whether it is run or sourced, and where it lies.
answer_as_rscript <- function() list(
  sys.nframe = function() if (is_loading && length(folders_in_use) == 1 && identical(parent.frame(), globalenv())) 0L else sys.parent(),
  commandArgs = function(trailingOnly = FALSE) {
    if (trailingOnly) character() else c("R", "--no-echo", "--no-restore", paste0("--file=", names(files)[1]))
  }
)

note_passed_over <- function() {
  has_run <- seq_along(sites) %in% as.integer(names(ticks))
  within_code <- gathered(files_in_place(), `[[`, "name")  # the cases may yet reach their branches
  is_passed_over <- function(site) {
    site$kind == "arm" && is.null(site$scope) && !site$file %in% within_code &&
      has_run[site$parent] && !is_dead(site$premise, NULL)
  }
  passed_over <<- Filter(is_passed_over, sites[!has_run])
}

set_from_within <- function(functions) gathered(functions, function(f) names_assigned(body(f), by = "<<-"))

# The audit judges the functions as the script leaves them, and calls them with their defaults.
doubts_from_top_level <- function(functions) {
  used <- reach(vapply(functions, `[[`, "", "name"))
  inputs <- setdiff(used$names, c("m", set_from_within(used$functions)))
  fits <- functions[intersect(names(functions), c("TrainLogisticReg", "OneVsAllFunction"))]
  c(
    gathered(passed_over, skipped_setting, inputs), changes_after_fitting(fits, inputs),
    gathered(fits, further_arguments), if (length(fits) < 2) unclaimed_fits(used$names)
  )
}

unclaimed_fits <- function(used) {
  names <- grep("train|fit|vs.?(all|rest)|^ov[ar]", setdiff(ls(globalenv()), used), ignore.case = TRUE, value = TRUE)
  takes_data <- function(name) !is.null(f <- script_function(name)) && all(c("X", "Y") %in% toupper(names(formals(f))))
  if (length(names <- Filter(takes_data, names))) sprintf(
    "The script's %s may be a fit that the audit did not find. If so, name it with --r-function.", in_words(names)
  )
}

skipped_setting <- function(site, inputs) {
  set <- intersect(inputs, c(names_assigned(site$code), set_from_within(reach(free_names(site$code))$functions)))
  if (length(set)) sprintf(
    "A branch at line %d of %s did not run here, and would set %s, which the functions use.", site$lines[1], site$file, in_words(set)
  )
}

changes_after_fitting <- function(fits, inputs) {
  names <- vapply(fits, `[[`, "", "name")
  is_fitting <- function(step) !is_definition(step$code) && any(names %in% reach(setdiff(heads_in(step$code), ""))$names)
  last <- Position(is_fitting, history, right = TRUE, nomatch = length(history))
  gathered(history[-seq_len(last)], function(step) {
    if (length(changed <- intersect(step$replaced, inputs))) as_sentence(sprintf(
      "%s changes %s after the script's own fit, which thus had other settings than the audit's", place_of(step), in_words(changed)
    ))
  })
}

further_arguments <- function(fit) {
  f <- get(fit$name, globalenv(), mode = "function")
  further_in <- function(call) {
    given <- tryCatch(as.list(match.call(f, call))[-1], error = function(mismatch) list())
    is_default <- function(name) identical(given[[name]], unmarked(formals(f)[[name]]))
    Filter(Negate(is_default), grep(QUIETING, setdiff(names(given), c("", unlist(fit$arguments))), ignore.case = TRUE, invert = TRUE, value = TRUE))
  }
  calls <- do.call(c, lapply(history, function(step) calls_in(step$code)))
  further <- lapply(Filter(function(call) head_of(call) == fit$name, calls), further_in)
  if (length(further) && all(lengths(further) > 0)) sprintf(
    "The script always calls %s with its own %s, where the audit has the default. Make your value the default.", fit$name, in_words(unique(unlist(further)))
  )
}
