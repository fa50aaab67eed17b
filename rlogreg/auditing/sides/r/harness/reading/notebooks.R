# Finds the R code in an R Markdown or Quarto file.

is_notebook <- function(path) grepl("[.](rmd|qmd|rmarkdown)$", path, ignore.case = TRUE)

# The options in a chunk's header, and in its first lines of the form "#| eval: false".
chunk_options <- function(header, code) {
  as_options <- function(text) tryCatch(as.list(str2lang(sprintf("list(%s)", text)))[-1], error = function(e) list())
  unlabelled <- sub("^[ ,]*([^=,]*(,|$))?", "", sub("^[^{]*[{][rR](.*)[}]\\s*$", "\\1", header))
  comments <- sub("^\\s*#[|]\\s*", "", code[cumsum(!grepl("^\\s*#[|]", code)) == 0])
  comments <- sub("^([\\w.-]+):\\s*(!expr\\s+)?", "\\1 = ", comments, perl = TRUE)
  comments <- sub("= (false|no)\\b", "= FALSE", sub("= (true|yes)\\b", "= TRUE", comments, ignore.case = TRUE), ignore.case = TRUE)
  options <- do.call(c, lapply(c(sub(",\\s*$", "", comments), unlabelled), as_options))
  options[!duplicated(names(options))]
}

front_matter <- function(lines) {
  rules <- grep("^---\\s*$", lines)
  if (length(rules) > 1 && rules[1] == 1) lines[seq_len(rules[2])] else character()
}

runs_by_default <- function(lines) !any(grepl("^\\s+eval:\\s*false\\b", front_matter(lines), ignore.case = TRUE))

# Code that sets `params`, where each is a single value. With any other, it stays undefined.
code_of_params <- function(lines) {
  head <- front_matter(lines)
  block <- head[-seq_len(match(TRUE, grepl("^params:\\s*$", head), length(head)))]
  block <- grep("^\\s*(#|$)", block[cumsum(grepl("^[^ #]", block)) == 0], value = TRUE, invert = TRUE)
  pairs <- regmatches(block, regexec("^ +([\\w.]+): +([\\w.+/-]+|\"[^\"\\\\]*\"|'[^']*') *(#.*)?$", block, perl = TRUE))
  if (!length(pairs) || any(lengths(pairs) == 0)) return("")
  as_value <- function(text) {
    if (grepl("^(true|false|yes|no)$", text, ignore.case = TRUE)) return(toupper(grepl("^[ty]", text, ignore.case = TRUE)))
    if (is.na(suppressWarnings(as.double(text)))) deparse(gsub("^[\"']|[\"']$", "", text)) else text
  }
  sprintf("params <- list(%s)", in_words(vapply(pairs, function(pair) sprintf("`%s` = %s", pair[2], as_value(pair[3])), "")))
}

# Inline code mostly shows a value, which cannot matter. The rest sets one.
inline_assignments <- function(lines) {
  found <- regmatches(lines, gregexpr("(?<=`r |`[{]r[}] )[^`]*<-[^`]*(?=`)", lines, perl = TRUE))
  vapply(found, paste, "", collapse = "; ")
}

# The default for later chunks, which knitr::opts_chunk$set(eval = ) changes.
default_after <- function(code, default) {
  for (statement in tryCatch(parse(text = code, keep.source = FALSE), error = function(e) NULL)) {
    is_setting <- is.call(statement) && all(c("opts_chunk", "set") %in% all.names(statement[[1]]))
    if (is_setting && !is.null(statement[["eval"]])) default <- statement[["eval"]]
  }
  default
}

# Blanks all but the code, so that lines keep their numbers. `conditions` has each line's eval option.
code_of_notebook <- function(lines) {
  code <- replace(inline_assignments(lines), 1, code_of_params(lines))
  conditions <- rep(list(TRUE), length(lines))
  default <- runs_by_default(lines)
  headers <- grep("^\\s*```+\\s*[{][rR]([ ,].*)?[}]\\s*$", lines)
  fences <- c(grep("^\\s*```+\\s*([{].*[}]\\s*)?$", lines), length(lines) + 1)
  for (header in headers) {
    inside <- header + seq_len(min(fences[fences > header]) - header - 1)
    code[inside] <- ""
    options <- chunk_options(lines[header], lines[inside])
    condition <- if (is.null(options[["eval"]])) default else options[["eval"]]
    if (isFALSE(condition) || identical(condition, quote(F))) next
    included <- c(options[["child"]], options[["file"]])
    if (length(included)) {
      code[header] <- sprintf("for (.file in %s) source(.file)", paste(deparse(included[[1]]), collapse = " "))
    } else {
      code[inside] <- lines[inside]
    }
    conditions[c(header, inside)] <- list(condition)
    default <- default_after(code[inside], default)
  }
  list(lines = code, conditions = conditions)
}
