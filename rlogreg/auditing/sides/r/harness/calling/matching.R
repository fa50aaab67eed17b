# Finds the four functions in a script, and what each calls its arguments.

ROLES <- list(
  CostFunction = c("X", "y", "Theta", "Lambda"), GradFunction = c("X", "y", "Theta", "Lambda"),
  TrainLogisticReg = c("X", "y", "Lambda"), OneVsAllFunction = c("X", "y", "Lambda")
)
TELLING_NAMES <- c(Theta = "theta|^(par|params?|beta|coefs?|w)$", Lambda = "^lam|lambda")

loosely <- function(names) sub("^onevsall$", "onevsallfunction", gsub("[._]", "", tolower(names)))

fail <- function(...) stop(..., call. = FALSE)

# For each function that is there, the script's name for it. `how` says how a user gives names.
match_functions <- function(renamed, how) {
  own <- Filter(function(name) is.function(globalenv()[[name]]), ls(globalenv(), all.names = TRUE))
  is_there <- function(name) exists(name, globalenv(), mode = "function")
  give_up <- function(problem) {
    has <- if (length(own)) paste("Its functions are", in_words(own)) else "It defines no function"
    clauses <- gathered(setbacks, `[[`, "clause")
    fail(problem, ". ", paste(c(as_sentence(c(has, utils::head(clauses, 5))), how), collapse = " "))
  }
  found <- list()
  for (usual in names(ROLES)) {
    name <- renamed[[usual]]
    if (!is.null(name) && !is_there(name)) give_up(sprintf("the script has no function called %s", name))
    if (is.null(name)) name <- if (is_there(usual)) usual else own[loosely(own) == loosely(usual)]
    if (length(name) > 1) give_up(sprintf("%s could each be the script's %s", in_words(name), usual))
    if (length(name)) found[[usual]] <- name
  }
  if (!length(found)) give_up(sprintf("the script has none of the functions %s", in_words(names(ROLES))))
  found
}

# `names` has the function's own name for each role that it takes.
match_arguments <- function(f, usual, name) {
  formal <- as.list(formals(args(f)))
  takes_dots <- "..." %in% names(formal)
  formal <- formal[names(formal) != "..."]
  required <- names(Filter(is_blank, formal))
  found <- character()
  free <- function(names = base::names(formal)) setdiff(names, found)
  open_roles <- function() setdiff(ROLES[[usual]], names(found))
  take <- function(role, candidates) if (!role %in% names(found) && length(candidates)) found[role] <<- candidates[1]

  # A fit's own default for m is part of what it computes.
  for_m <- if ("Theta" %in% ROLES[[usual]]) names(formal) else required
  for (spell in c(identity, tolower)) {
    for (role in ROLES[[usual]]) take(role, free()[spell(free()) == spell(role)])
    take("m", free(for_m)[spell(free(for_m)) == "m"])
  }
  by_name <- names(found)
  for (role in intersect(open_roles(), names(TELLING_NAMES))) {
    telling <- grep(TELLING_NAMES[[role]], free(), ignore.case = TRUE, value = TRUE)
    if (length(telling) == 1) take(role, telling)
  }
  for (role in open_roles()) take(role, free(required))
  if (!takes_dots) for (role in open_roles()) {
    could_be_it <- function(default) !is.logical(default) && !is.character(default)
    take(role, setdiff(free(names(Filter(could_be_it, formal))), "m"))
  }
  guessed <- found[setdiff(names(found), by_name)]
  if (takes_dots) found[open_roles()] <- open_roles()

  if (length(free(required))) {
    fail(sprintf(
      "%s needs the argument %s, and the audit has only %s and m to give. Give it a default",
      name, free(required)[1], in_words(ROLES[[usual]])
    ))
  }
  list(names = as.list(found), notes = c(
    if (length(guessed)) sprintf(
      "The arguments of %s have other names than the original's, so the audit gave it %s.",
      name, in_words(paste(names(guessed), "as", guessed))
    ),
    if (length(open_roles())) sprintf("%s takes no argument for %s.", name, in_words(open_roles()))
  ))
}

# For each of the functions, all that is needed to call it.
callables <- function(names, home) {
  Map(names(names), names, f = function(usual, name) {
    arguments <- match_arguments(get(name, home, mode = "function"), usual, name)
    # A single fit that the whole one does not call has to be called for itself.
    is_apart <- usual == "TrainLogisticReg" && identical(home, globalenv()) && !name %in% reach(unlist(names["OneVsAllFunction"]))$names
    list(name = name, home = home, arguments = arguments$names, notes = arguments$notes, is_apart = is_apart)
  })
}

# The call has names in it and not values, as a user's would, which keeps data out of messages.
call_with <- function(callable, ...) {
  roles <- names(callable$arguments)
  symbols <- stats::setNames(lapply(roles, as.name), unlist(callable$arguments))
  eval(as.call(c(as.name(callable$name), symbols)), list(...)[roles], callable$home)
}
