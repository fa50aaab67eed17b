# Loads a script and watches its functions at work. It needs base R alone, and is to be run with
# its own folder as the working directory. It keeps its names out of the global environment,
# which belongs to the script. Each entry point takes plain data and returns plain data.

local(envir = new.env(parent = baseenv()), {
  Sys.setenv(LANGUAGE = "en")  # R's errors are known by their words
  for (folder in c("reading", "tracing", "loading", "calling")) {
    for (part in list.files(folder, "[.]R$", full.names = TRUE)) sys.source(part, environment())
  }
  put_up_guards()
  watch_sourcing()
  watch_optim()

  functions <- original <- table <- NULL
  own_names <- function() lapply(functions, `[[`, "name")

  doubts <- function() {
    never_defined <- names(spoilt)[loosely(names(spoilt)) %in% loosely(setdiff(names(ROLES), names(functions)))]
    if (length(setbacks)) doubts_about(c(unlist(own_names()), never_defined)) else ambiguities
  }

  describe <- function() {
    list(
      functions = own_names(), arguments = lapply(functions, `[[`, "arguments"), helpers = names(files)[-1],
      notes = c(as_sentence(gathered(setbacks, `[[`, "clause")), gathered(functions, `[[`, "notes")),
      doubts = c(doubts(), doubts_from_top_level(functions)), standalone = standalone_text(unlist(own_names()))
    )
  }

  observe <- function(case) {
    known <- names(files_in_place())
    seen <- observe_with(functions, globalenv(), case)
    if (!is.null(seen$error) && length(reasons <- doubts())) {
      seen$error <- paste0(seen$error, ". ", paste(reasons, collapse = " "))
      seen$is_broken <- TRUE
    }
    # A function may source a file when it is called.
    if (!identical(known, names(files_in_place()))) seen$code <- describe()
    seen
  }

  attach(name = "rlogreg_harness", warn.conflicts = FALSE, c(answer_as_rscript(), looking_for_files(), list(
    q = refuse_to_quit,
    quit = refuse_to_quit,
    .rlogreg_load = function(path, original_path, renamed = NULL, how_to_rename = NULL) {
      original <<- uncompiled(load_original(original_path))
      load_script(path)
      functions <<- uncompiled(callables(match_functions(renamed, how_to_rename), globalenv()))
      uncompiled(describe())
    },
    .rlogreg_build = function(code) eval(parse(text = code, keep.source = FALSE), baseenv()),
    .rlogreg_observe = observe,
    .rlogreg_observe_table = function(case) {
      X <- table$X
      storage.mode(X) <- table$storage
      observe(c(case, list(X = X, features = table$r_names, y = if (case$is_one_vs_all) table$y else table$is_positive)))
    },
    .rlogreg_observe_original = function(case) with_first_options(observe_with(original$functions, original$home, case)),
    .rlogreg_forget_runs = function() forget_ticks(),
    .rlogreg_unrun = function() uncompiled(unrun_sites(unlist(own_names()))),
    .rlogreg_inputs = function() inputs_of(unlist(own_names())),
    .rlogreg_public_data = public_data,
    .rlogreg_read = function(...) table <<- read_table(...)
  )))
  NULL
})
