# Writes the part of a script that its functions need, as text that needs no other file.

SETTING_UP <- c("library", "require", "options", "set.seed", "RNGkind", "Sys.setenv", "Sys.setlocale", "attach")

SOURCE_FROM_TEXT <- '
sys.source <- function(file, envir = globalenv(), ...) {
  invisible(list(value = eval(.sourced[[if (file %in% names(.sourced)) file else basename(file)]], envir)))
}
source <- function(file, local = FALSE, ...) {
  sys.source(file, if (isTRUE(local)) parent.frame() else if (isFALSE(local)) globalenv() else local)
}'

# Single values from a file are written out. Anything longer may be rows of the team's data.
text_of_step <- function(step) {
  is_single <- function(value) if (is.list(value)) all(vapply(value, is_single, NA)) else is.atomic(value) && length(value) <= 1
  if (!length(step$values) || !is_single(step$values)) return(step$text)
  exact <- function(value) paste(deparse(value, control = c("all", "hexNumeric")), collapse = "\n")
  sprintf("`%s` <- %s", names(step$values), vapply(step$values, exact, ""))
}

standalone_text <- function(names) {
  in_place <- files_in_place()
  needed <- reach(c(names, gathered(in_place, uses_of_file)))$names
  kept <- character()
  for (step in rev(history)) {
    if (step$has_failed || step$is_in_place || step$is_only_sourcing) next
    # An example run leaves m behind, and the audit sets that itself.
    sets <- setdiff(c(step$changed, names_assigned(step$code)), "m")
    fills <- if (any(heads_in(step$code) %in% c(SOURCING, "local", "list2env"))) step$uses
    is_filled <- function(name) is.environment(get0(name, globalenv()))
    is_setting_up <- any(heads_in(step$code) %in% SETTING_UP) && !"install.packages" %in% heads_in(step$code)
    if (!is_setting_up && !any(c(sets, Filter(is_filled, fills)) %in% needed)) next
    text <- text_of_step(step)
    if (identical(text, step$text)) needed <- union(needed, reach(step$uses)$names)
    kept <- c(text, kept)
  }
  inlined <- gathered(in_place, function(file) {
    body <- paste(vapply(working_statements(file), `[[`, "", "text"), collapse = "\n")
    sprintf(".sourced[[%s]] <- quote({\n%s\n})", vapply(file$sourced_as, deparse, ""), body)
  })
  paste0(c(if (length(inlined)) c(".sourced <- list()", inlined, SOURCE_FROM_TEXT), kept), "\n", collapse = "")
}
