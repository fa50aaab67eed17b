# Runs a script and the files that it sources, one statement at a time.

files <- list()  # by full path, the script first
history <- list()  # the statements that were run while loading
setbacks <- list()  # those of them that failed, or of which something was withheld
spoilt <- list()  # for each name that may lack its owners' value, the number of the setback to blame
ambiguities <- character()
before_clearing <- list()  # the workspace, when a statement last removed all its functions
is_loading <- FALSE
depth_in_place <- 0  # above 0 within a file that is sourced elsewhere than at the top level
folders_in_use <- character()

SOURCING <- c("source", "sys.source")
# What these would have defined cannot be told from the code.
DEFINING_UNKNOWNS <- c(SOURCING, "library", "require", "load", "attach", "list2env", "data", "sourceCpp", "p_load")

place_of <- function(statement) sprintf("line %d of %s", statement$lines[1], statement$file)

# R takes longer to compile the harness's code for reading a script than to run it.
uncompiled <- function(work) {
  level <- compiler::enableJIT(0)
  on.exit(compiler::enableJIT(level))
  work
}

file_at <- function(path) {
  path <- normalizePath(path, "/")
  if (is.null(files[[path]])) {
    statements <- statements_of(path, basename(path))
    files[[path]] <<- c(list(path = path, name = basename(path)), traced_file(statements, basename(path)))
  }
  files[[path]]
}

locate_source <- function(path) {
  candidates <- if (is_absolute(path)) path else file.path(c(home_folder, getwd(), rev(folders_in_use)), path)
  exists <- file.exists(candidates) & !dir.exists(candidates)
  consult(if (is_absolute(path)) path else candidates[c(which(exists), 1)[1]])
  if (!any(exists)) {
    missing_file <<- path
    stop("cannot open the file ", file_name(path), call. = FALSE)
  }
  if (length(exists) > 1 && all(exists[1:2]) && length(unique(tools::md5sum(candidates[1:2]))) > 1) {
    ambiguities <<- union(ambiguities, sprintf(
      "The audit sourced the %s in the script's folder, but the script moves to a folder that has another.", basename(path)
    ))
  }
  candidates[exists][1]
}

file_name <- function(path) sub(".*[/\\\\]", "", path)

run_file <- function(path, home, chdir = FALSE, as_written = basename(path)) {
  file <- without_guards(uncompiled(file_at(path)))
  is_in_place <- !is_loading || depth_in_place > 0 || !identical(home, globalenv())
  files[[file$path]]$sourced_as <<- union(file$sourced_as, as_written)
  if (is_in_place) files[[file$path]]$is_in_place <<- TRUE
  before <- list(folders = folders_in_use, depth = depth_in_place, folder = if (chdir) setwd(dirname(file$path)))
  folders_in_use <<- c(folders_in_use, dirname(file$path))
  depth_in_place <<- depth_in_place + is_in_place
  on.exit({
    folders_in_use <<- before$folders
    depth_in_place <<- before$depth
    if (chdir) setwd(before$folder)
  })
  eval(file$tick)
  value <- NULL
  for (statement in file$statements) {
    value <- if (is_loading) load_statement(statement, home, file$path) else run_statement(statement, home)
  }
  invisible(list(value = value, visible = FALSE))
}

run_statement <- function(statement, home) {
  if (!isFALSE(eval(statement$condition, home))) eval(statement$traced, home)
}

watch_sourcing <- function() {
  is_teams <- function(file) {
    is_guarding && is.character(file) && !is_url(file) && !any(startsWith(file, c(R.home(), .libPaths())))
  }
  run <- function(file, home, chdir) {
    run_file(locate_source(file), home, chdir, if (is_absolute(file)) basename(file) else file)
  }
  replace_function("base", "source", function(real) function(file, local = FALSE, ..., chdir = FALSE) {
    home <- if (isTRUE(local)) parent.frame() else if (is.environment(local)) local else globalenv()
    if (!missing(file) && is_teams(file)) run(file, home, chdir) else real(file, home, ..., chdir = chdir)
  })
  replace_function("base", "sys.source", function(real) function(file, envir = baseenv(), chdir = FALSE, ...) {
    if (!is_teams(file)) return(real(file, envir, chdir, ...))
    run(file, if (identical(envir, baseenv())) globalenv() else envir, chdir)  # base is the harness's too
    invisible()
  })
}

# R's own message may quote the data or a folder, so only what the code itself shows is told.
reason_for <- function(condition, statement) {
  message <- conditionMessage(condition)
  unknown <- regmatches(message, regexec("^(object|could not find function) ['\"](.+)['\"]", message))[[1]][3]
  is_written <- function(name) !is.na(name) && grepl(name, statement$text, fixed = TRUE)
  if (inherits(condition, "quitting")) return("it calls quit()")
  if (inherits(condition, "refused")) return(message)
  if (inherits(condition, "packageNotFoundError")) return(sprintf("the package %s is not installed", condition$package))
  if (head_of(conditionCall(condition)) == "setwd") return("setwd() finds no such folder")
  if (is_written(unknown)) return(sprintf("%s is not defined", unknown))
  if (!is.null(missing_file)) {
    name <- file_name(missing_file)
    return(if (is_written(name)) sprintf("the file %s is missing", name) else "a file is missing")
  }
  if (any(c("stop", "stopifnot") %in% heads_in(statement$code))) "it stops with an error" else "R gives an error"
}

# ls() hides names that begin with a dot, so clearing spares them.
has_functions <- function(objects) any(vapply(objects[!startsWith(as.character(names(objects)), ".")], is.function, NA))

load_statement <- function(statement, home, path) {
  before <- as.list(globalenv(), all.names = TRUE)
  earlier <- length(history)
  of_outer_statement <- consulted
  on.exit(consulted <<- of_outer_statement)
  consulted <<- character()
  has_read_a_file <<- FALSE
  missing_file <<- failure <- NULL
  value <- tryCatch(run_statement(statement, home), error = function(condition) {
    if (inherits(condition, "bad_syntax")) stop(condition)
    failure <<- condition
    NULL
  })
  after <- as.list(globalenv(), all.names = TRUE)
  is_changed <- function(name) !name %in% names(before) || !identical(before[[name]], after[[name]])
  changed <- setdiff(Filter(is_changed, names(after)), ".Random.seed")
  inner <- history[seq_along(history) > earlier]
  # If so, all that it does is in the history already.
  is_only_sourcing <- length(inner) > 0 && !any(vapply(inner, `[[`, NA, "is_in_place")) &&
    all(changed %in% gathered(inner, `[[`, "changed"))
  if (!is_only_sourcing) for (other in gathered(inner, `[[`, "path")) files[[other]]$is_in_place <<- TRUE
  step <- c(statement[c("file", "lines", "text", "code")], list(
    path = path, has_failed = !is.null(failure), is_in_place = depth_in_place > 0,
    is_only_sourcing = is_only_sourcing, consulted = consulted, changed = changed, replaced = intersect(changed, names(before)),
    uses = uncompiled(free_names(statement$code))
  ))
  if (has_functions(before) && !has_functions(after)) before_clearing <<- before
  if (has_read_a_file) step$values <- after[step$changed]
  history[[length(history) + 1L]] <<- step
  uncompiled(record_outcome(step, failure, take_withheld(), names(before)))
  value
}

record_outcome <- function(step, failure, deeds, existing) {
  code <- step$code
  if (!step$has_failed && !length(deeds) && !length(setbacks)) return()
  used <- if (!is_definition(code)) reach(step$uses)
  by_functions <- set_from_within(used$functions)
  targets <- c(names_assigned(code), by_functions, if (!step$is_only_sourcing) step$changed)
  blame <- unlist(spoilt[intersect(used$names, names(spoilt))])[1]

  if (step$has_failed || length(deeds)) {
    what <- c(
      if (step$has_failed) sprintf("fails (%s)", reason_for(failure, step)),
      if (length(deeds)) sprintf("would %s, which the audit did not carry out", paste(deeds, collapse = " and "))
    )
    setbacks[[length(setbacks) + 1L]] <<- list(
      clause = paste(place_of(step), paste(what, collapse = " and ")), is_quit = inherits(failure, "quitting"),
      may_define_anything = any(c(used$names, heads_in(code)) %in% c(DEFINING_UNKNOWNS, "install.packages"))
    )
    if (step$has_failed || is_plain_assignment(code) && any(deeds != "write a file")) blame <- c(blame, length(setbacks))[1]
  }
  # Whether a line after quit() replaces an earlier value depends on how its owners run the file.
  quit <- Position(function(setback) setback$is_quit, setbacks)
  if (is.null(blame) && !is.na(quit) && any(step$changed %in% existing)) blame <- quit

  if (!is.null(blame)) {
    spoilt[targets] <<- unname(blame)
  } else if (is_plain_assignment(code)) {
    spoilt[target_of(code)] <<- NULL
  }
}

as_sentence <- function(clause) sprintf("%s%s.", toupper(substring(clause, 1, 1)), substring(clause, 2))

in_words <- function(names) paste(names, collapse = ", ")

# Why the functions of these names may not be what they are for their owners.
doubts_about <- function(names) {
  used <- reach(c(names, gathered(files_in_place(), uses_of_file)))
  needed <- setdiff(used$names[used$names %in% names(spoilt)], "m")  # the audit sets m itself
  doubts <- vapply(split(needed, as.integer(unlist(spoilt[needed]))), function(names) {
    as_sentence(sprintf("%s, and the functions depend on it for %s", setbacks[[spoilt[[names[1]]]]]$clause, in_words(names)))
  }, "")
  defined_in_place <- gathered(files_in_place(), function(file) names_assigned(block_of(file)))
  made_by_functions <- gathered(used$functions, function(f) names_assigned(body(f)))
  undefined <- setdiff(used$undefined, c("m", needed, defined_in_place, made_by_functions))
  suspects <- if (length(undefined)) Filter(function(setback) setback$may_define_anything, setbacks)
  guesses <- gathered(suspects, function(setback) {
    as_sentence(sprintf("%s, and the functions use %s, which it might have defined", setback$clause, in_words(undefined)))
  })
  unname(c(doubts, guesses, ambiguities))
}

# Those that are sourced from within other code, and so cannot be pasted in at the top level.
files_in_place <- function() Filter(function(file) isTRUE(file$is_in_place), files)

block_of <- function(file) as.call(c(quote(`{`), lapply(working_statements(file), `[[`, "code")))

uses_of_file <- function(file) free_names(block_of(file))

working_statements <- function(file) {
  failed <- Filter(function(step) step$has_failed && step$path == file$path, history)
  Filter(function(statement) !statement$text %in% gathered(failed, `[[`, "text"), file$statements)
}

load_script <- function(path) {
  home_folder <<- working_folder <<- dirname(normalizePath(path, "/"))
  is_loading <<- TRUE
  on.exit(is_loading <<- FALSE)
  sheltered(run_file(normalizePath(path, "/"), globalenv()))
  if (!has_functions(as.list(globalenv()))) list2env(before_clearing, globalenv())
  note_passed_over()
  forget_ticks()
}
