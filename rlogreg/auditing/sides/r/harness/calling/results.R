# Takes a fit's result apart into what is compared, and notes on the rest.

position_of <- function(name, names) c(which(names == name), which(tolower(names) == tolower(name)), NA)[1]

# A factor is its labels when printed but its codes as an index, so the two must agree.
as_numbers <- function(x) {
  numbers <- as.double(if (is.factor(x)) as.character(x) else x)
  if (is.factor(x)) replace(numbers, which(numbers != as.integer(x)), NA) else numbers
}

# Only names from the script's text are shown. Others may come from the data.
note_on_extras <- function(what, names) {
  if (!length(names)) return(NULL)
  text <- gathered(files, function(file) gathered(file$statements, `[[`, "text"))
  shown <- Filter(function(name) !is.na(name) && nzchar(name) && any(grepl(name, text, fixed = TRUE)), unique(names))
  sprintf("%s that the original lacks%s, which were not compared.", what, if (length(shown)) sprintf(" (%s)", in_words(shown)) else "")
}

lacking <- function(whole, part) sprintf("%s has no %s, so that was not compared.", whole, part)

single_result <- function(fit, name) {
  notes <- NULL
  if (is.list(fit)) {
    at <- stats::na.omit(vapply(c("theta", "par", "coefficients"), position_of, 0L, names(fit)))[1]
    if (is.na(at)) fail(name, " returns a list without theta, par or coefficients")
    notes <- note_on_extras(sprintf("The result of %s has elements", name), names(fit)[-at])
    fit <- fit[[at]]
  }
  list(values = list(theta = t(as.double(fit))), names = list(coefficients = names(drop(fit))), notes = notes)
}

one_vs_all_result <- function(fit, name, y) {
  at <- vapply(c("Theta", "Predict"), position_of, 0L, if (is.list(fit) || is.environment(fit)) names(fit <- as.list(fit)))
  if (all(is.na(at))) fail(name, " returns neither Theta nor Predict")
  whole <- paste("The result of", name)
  found <- list(notes = c(
    lacking(whole, names(at)[is.na(at)]), note_on_extras(paste(whole, "has elements"), names(fit)[-stats::na.omit(at)])
  ))
  if (!is.na(at[["Theta"]])) {
    theta <- as.matrix(fit[[at[["Theta"]]]])
    found$values <- list(theta = matrix(as.double(theta), nrow(theta)), classes = as.character(rownames(theta)))
    found$names$coefficients <- colnames(theta)
  }
  if (is.na(at[["Predict"]])) return(found)
  classes <- if (length(found$values$classes)) found$values$classes else as.character(unique(y))
  predicted <- predictions_in(as.data.frame(fit[[at[["Predict"]]]]), classes)
  list(values = c(found$values, predicted$values), names = c(found$names, predicted$names), notes = c(found$notes, predicted$notes))
}

predictions_in <- function(table, classes) {
  columns <- as.list(table)
  is_of_class <- names(columns) %in% c(classes, paste0("V", which(!nzchar(classes))))
  final <- position_of("Final", replace(names(columns), is_of_class, ""))
  if (is.na(final)) final <- match("Final", names(columns))  # it has overwritten a class of that name
  others <- setdiff(seq_along(columns), final)
  wanted <- length(classes) - isTRUE(is_of_class[final])
  kept <- others[are_probabilities(columns[others], is_of_class[others], wanted)]
  numbers <- as.double(unlist(lapply(columns[kept], as_numbers), use.names = FALSE))
  rows <- if (.row_names_info(table) > 0) rownames(table)
  list(
    values = c(
      if (length(kept)) list(probabilities = matrix(numbers, nrow(table))),
      if (!is.na(final)) list(Final = as_numbers(columns[[final]]))
    ),
    names = list(
      columns = if (length(kept)) names(columns)[kept], rows = if (!identical(rows, as.character(seq_along(rows)))) rows
    ),
    notes = c(
      lacking("Predict", c(if (wanted && !length(kept)) "column of probabilities", if (is.na(final)) "column Final")),
      note_on_extras("Predict has columns", names(columns)[setdiff(others, kept)])
    )
  )
}

# Other columns of numbers make up for any that lack a class's name, so that a renamed one is
# compared and not set aside.
are_probabilities <- function(columns, is_of_class, wanted) {
  is_plain <- vapply(columns, function(x) is.numeric(x) && NCOL(x) == 1, NA)
  is_share <- vapply(columns, function(x) is.double(x) && all(unclass(x) >= 0 & unclass(x) <= 1, na.rm = TRUE), NA)
  candidates <- which(is_of_class | is_plain)
  likeliest <- candidates[order(!is_of_class[candidates], !is_share[candidates])]
  seq_along(columns) %in% utils::head(likeliest, wanted)
}

printing_in <- function(printed, values) {
  expected <- with_first_options(sprintf('[1] "%s"', paste("J", values)))
  j_lines <- grep('^\\[1\\] "J ', printed, value = TRUE, useBytes = TRUE)
  if (length(values) && identical(j_lines, expected)) {
    more <- if (length(printed) > length(j_lines)) "The script prints more than the original, which was not compared."
    return(list(values = list("J line" = j_lines), notes = more))
  }
  if (!length(printed)) return(list(notes = "The script prints nothing, where the original prints each fit's final cost."))
  list(notes = if (length(values)) "The script prints otherwise than the original, which was not compared.")
}
