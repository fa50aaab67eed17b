# Questions about R code that need no running of it.

ASSIGNMENTS <- c("<-", "=", "<<-")
QUOTING <- c("quote", "bquote", "substitute", "expression", "~")
TAKING_A_NAME <- c("exists", "get", "get0", "mget", "do.call", "match.fun")

# The name of the function that is called, without its package, or else "".
head_of <- function(code) {
  if (!is.call(code)) return("")
  head <- code[[1]]
  if (head_of(head) %in% c("::", ":::")) head <- head[[3]]
  if (is.symbol(head) || is.character(head)) as.character(head) else ""
}

is_blank <- function(code) is.symbol(code) && !nzchar(as.character(code))

filled <- function(parts) Filter(Negate(is_blank), as.list(parts))

arguments_of <- function(call) filled(as.list(call)[-1])

gathered <- function(items, f, ...) unique(as.character(unlist(lapply(items, f, ...))))

# The x of names(x$a)[1] <- value.
target_of <- function(assignment) {
  target <- assignment[[2]]
  while (is.call(target) && length(target) > 1) target <- target[[2]]
  as.character(target)[1]
}

is_plain_assignment <- function(code) head_of(code) %in% ASSIGNMENTS && !is.call(code[[2]])

is_definition <- function(code) is_plain_assignment(code) && head_of(code[[3]]) == "function"

# The calls in the code, apart from those in the functions that it defines.
calls_in <- function(code) {
  if (!is.call(code) || head_of(code) == "function") return(list())
  c(list(code), do.call(c, lapply(unname(filled(code)), calls_in)))
}

heads_in <- function(code) gathered(calls_in(code), head_of)

names_assigned <- function(code, by = c(ASSIGNMENTS, "for")) {
  gathered(calls_in(code), function(call) {
    if (head_of(call) %in% by) return(target_of(call))
    if (head_of(call) == "assign") Filter(is.character, arguments_of(call)[1])
  })
}

# The names that the code may read before it has set them or, `with_own`, at any time.
# Parts that are `skipped` do not count.
free_names <- function(code, skipped = function(code) FALSE, with_own = FALSE) {
  found <- character()
  use <- function(names, set) found <<- union(found, if (with_own) names else setdiff(names, set))

  # Each of these returns the names that are set afterwards.
  in_turn <- function(parts, set) Reduce(function(set, part) visit(part, set), filled(parts), set)
  visit <- function(code, set) {
    if (is.symbol(code)) use(as.character(code), set)
    if (!is.call(code) || skipped(code)) return(set)
    head <- head_of(code)
    if (head %in% c("::", ":::")) return(set)
    if (head %in% c("$", "@")) return(visit(code[[2]], set))
    if (head == "function") {
      in_turn(c(as.list(code[[2]]), list(code[[3]])), c(set, names(code[[2]])))
      return(set)
    }
    if (head == "for") return(visit(code[[4]], c(visit(code[[3]], set), as.character(code[[2]]))))
    if (head %in% ASSIGNMENTS) {
      set <- visit(code[[3]], set)
      if (is.call(code[[2]])) {
        use(paste0(head_of(code[[2]]), "<-"), set)
        visit(code[[2]], set)
      }
      return(if (head == "<<-") set else c(set, target_of(code)))
    }
    parts <- arguments_of(code)
    if (head %in% TAKING_A_NAME) use(unlist(Filter(is.character, parts[1])), set)
    visit(code[[1]], set)
    if (!(head %in% c("if", "ifelse") && length(parts) > 1)) return(in_turn(parts, set))
    set <- visit(parts[[1]], set)
    after_arms <- lapply(parts[-1], visit, set)
    if (length(after_arms) == 2) Reduce(intersect, after_arms) else set
  }

  visit(code, character())
  found
}

is_scripts <- function(value) {
  typeof(value) == "closure" && identical(topenv(environment(value)), globalenv())
}

# The script's own function of that name, or NULL.
script_function <- function(name) {
  found <- if (nzchar(name)) get0(name, globalenv(), mode = "function")
  if (is_scripts(found)) found
}

# The names, with all that the functions behind them use, however indirectly. It also gives
# those functions, and the names that stand for nothing.
reach <- function(names) {
  found <- list(names = character(), undefined = character(), functions = list())
  visited <- list()
  global_functions <- Filter(function(name) !is.null(script_function(name)), ls(globalenv()))

  look_up <- function(name, home) {
    found$names <<- union(found$names, name)
    if (!exists(name, home)) found$undefined <<- union(found$undefined, name)
    look_into(tryCatch(get0(name, home), error = function(unset_argument) NULL))
    methods <- global_functions[startsWith(global_functions, paste0(name, "."))]
    for (method in setdiff(methods, found$names)) look_up(method, globalenv())
  }
  look_into <- function(value) {
    if (is.list(value)) return(for (item in Filter(is.recursive, unclass(value))) look_into(item))
    if (!is.environment(value) && typeof(value) != "closure") return()
    if (any(vapply(visited, identical, NA, value))) return()
    visited <<- c(visited, list(value))
    if (is_scripts(value)) {
      found$functions <<- c(found$functions, value)
      uses <- free_names(call("function", formals(value), body(value)))
      for (name in uses[!startsWith(uses, "..")]) look_up(name, environment(value))
    } else if (is.function(value)) {
      look_into(environment(value))  # a wrapper, such as Vectorize makes
    } else if (!nzchar(environmentName(value))) {
      for (name in ls(value)) look_into(tryCatch(value[[name]], error = function(unset) NULL))
    }
  }

  for (name in names) look_up(name, globalenv())
  found
}
