# Decides whether a branch that never ran could change a result. In doubt, it could.

JUMPS <- c("return", "break", "next")
REACHING_OUT <- c("<<-", "assign", "delayedAssign", "list2env", "eval", "source", "sys.source", "load", "options")
EFFECTS <- c(ASSIGNMENTS, JUMPS, REACHING_OUT, "for", "rm", "remove", "on.exit", "set.seed")
STOPPING <- c("stop", "quit", "q", "abort")
TALKING <- c(
  "warning", "message", "print", "cat", "writeLines", "str", "flush.console", "stopifnot", "warn", "inform",
  "invokeRestart", "setTxtProgressBar"
)
MAKING_A_MATRIX <- c("cbind", "rbind", "matrix")

is_base <- function(names) vapply(names, function(name) nzchar(name) && exists(name, baseenv()), NA)

# The names that hold a fresh matrix or data frame after this statement of a block.
matrices_after <- function(statement, matrices) {
  heads <- heads_in(statement)
  if (any(heads %in% c(REACHING_OUT, "rm", "remove")) || !all(is_base(heads))) matrices <- character()
  matrices <- matrices[!names(matrices) %in% names_assigned(statement)]
  if (is_plain_assignment(statement) && head_of(statement) != "<<-" && head_of(statement[[3]]) %in% MAKING_A_MATRIX) {
    matrices[target_of(statement)] <- head_of(statement[[3]])
  }
  matrices
}

# Proved for a test that is TRUE or FALSE itself, or is.vector() of a fresh matrix.
is_dead <- function(premise, scope) {
  own <- c(names(scope[[2]]), names_assigned(scope[[3]]))
  is_rs <- function(name) !name %in% own && identical(get0(name, globalenv(), mode = "function"), baseenv()[[name]])
  outcome <- function(test) {
    if (isTRUE(test) || isFALSE(test)) return(test)
    if (length(test) != 2 || !head_of(test) %in% c("!", "is.vector") || !is_rs(head_of(test))) return(NA)
    if (head_of(test) == "!") return(!outcome(test[[2]]))
    maker <- if (is.symbol(test[[2]])) premise$matrices[as.character(test[[2]])] else NA
    if (!is.na(maker) && is_rs(maker)) FALSE else NA
  }
  !is.null(premise) && is_rs(premise$chooser) && identical(outcome(premise$test), !premise$needs)
}

has_effect <- function(code, effects = EFFECTS) {
  reaches_out <- function(f) any(all.names(body(f)) %in% REACHING_OUT)
  any(heads_in(code) %in% effects) || any(all.names(code) %in% REACHING_OUT) ||
    any(vapply(reach(free_names(code))$functions, reaches_out, NA))
}

# The code of one of the script's functions without its ticks, or NULL.
body_of <- function(name) {
  f <- script_function(name)
  if (!is.null(f) && is_ticked(body(f))) sites[[as.integer(body(f)[[2]][[3]])]]$code
}

always_stops <- function(code, callers = character()) {
  head <- head_of(code)
  if (head == "{") return(length(code) > 1 && always_stops(code[[length(code)]], callers) && !any(heads_in(code) %in% JUMPS))
  if (is.null(script_function(head))) return(head %in% STOPPING)
  !head %in% callers && always_stops(body_of(head), c(callers, head))
}

# `is_private` says whether a name may be set, because nothing else reads it.
only_talks <- function(code, position, is_private, callers = character(), may_return = FALSE) {
  head <- head_of(code)
  talks <- function(part, at = position) only_talks(part, at, is_private, callers, may_return)
  if (always_stops(code)) return(!has_effect(code, c(JUMPS, REACHING_OUT)))
  if (head == "{") {
    parts <- as.list(code)[-1]
    if (!length(parts)) return(position == "statement" || may_return)
    return(all(vapply(parts[-length(parts)], talks, NA, "statement")) && talks(parts[[length(parts)]]))
  }
  if (head == "if") return(!has_effect(code[[2]]) && all(vapply(as.list(code)[-(1:2)], talks, NA)))
  if (head == "for") return(is_private(target_of(code)) && !has_effect(code[[3]]) && talks(code[[4]], "statement"))
  if (head %in% c("<-", "=")) return(position == "statement" && is_private(target_of(code)) && !has_effect(code[[3]]))
  if (is.call(code) && any(vapply(arguments_of(code), has_effect, NA))) return(FALSE)
  if (!is.null(script_function(head))) {
    return(position != "value" && !head %in% callers && is_talker(body_of(head), c(callers, head)))
  }
  if (head %in% TALKING) return(position != "value")
  if (head %in% c("return", "invisible") && may_return) return(length(code) == 1 || talks(code[[2]], "last"))
  if (is.null(code) && may_return) return(TRUE)
  position == "statement" && (!is.call(code) || head == "invisible")
}

# Whether this body of a function does nothing but check and report, and returns nothing.
is_talker <- function(body, callers = character()) {
  !is.null(body) && only_talks(body, "last", function(name) TRUE, callers, may_return = TRUE)
}

matters <- function(site) {
  if (site$kind == "shortcut") return(has_effect(site$code))
  # A handler that returns nothing still replaces a result, unless it is there to report.
  reports <- any(all.names(site$body) %in% c(TALKING, STOPPING))
  if (site$kind != "function" && reports && is_talker(site$body)) return(FALSE)
  count <- function(name, code) sum(all.names(code) == name)
  is_private <- function(name) !is.null(site$scope) && count(name, site$scope) == count(name, site$code)
  !only_talks(site$code, site$position, is_private)
}
