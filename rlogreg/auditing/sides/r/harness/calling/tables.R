# Reads a user's table, or a public one, and prepares it for a fit.

read_lines <- function(path, encoding) {
  plain <- function(name) gsub("[^A-Z0-9]", "", toupper(sub("mac-roman", "macintosh", name)))
  known <- c(iconvlist()[plain(iconvlist()) == plain(encoding)], encoding)[1]
  input <- gzfile(path, "rb")  # for any compression, or none
  on.exit(close(input))
  chunks <- list()
  while (length(chunk <- readBin(input, "raw", 2^24))) chunks <- c(chunks, list(chunk))
  text <- rawConnection(iconv(list(unlist(chunks)), known, "UTF-8", toRaw = TRUE)[[1]])
  on.exit(close(text), add = TRUE)
  lines <- readLines(text, encoding = "UTF-8", warn = FALSE)
  replace(lines, 1, sub("^\ufeff", "", lines[1]))
}

# The file's layout comes from the caller; R cuts the cells and reads them itself.
read_text <- function(path, numeric, encoding, sep, escapes, bare_times, dec, skip,
                      comments, width, padded) {
  lines <- read_lines(path, encoding)
  lines <- lines[seq_along(lines) > skip]
  is_comment <- nzchar(lines) & lines %in% comments
  if (nzchar(sep)) lines <- lines[!is_comment]
  # R reads escaped quotes only between spaces.
  if (nzchar(sep) && escapes) lines <- gsub('\\"', '""', lines, fixed = TRUE)
  if (bare_times) lines <- gsub("(\\d{4}-\\d\\d-\\d\\d) (\\d\\d:)", "\\1T\\2", lines)
  cells <- utils::read.table(
    text = lines, sep = sep, quote = "\"", colClasses = "character", col.names = seq_len(width),
    comment.char = if (!nzchar(sep) && any(is_comment)) "#" else "",
    fill = TRUE, strip.white = padded, encoding = "UTF-8"
  )
  is_blank <- function(column) !is.na(column) & !nzchar(trimws(column))
  cells <- cells[!Reduce(`&`, lapply(cells, is_blank)), , drop = FALSE]
  table <- utils::type.convert(cells, as.is = TRUE, dec = dec)
  thousands <- paste0("(?<=\\d)[ '\u2019\u00a0\u202f", setdiff(c(".", ","), dec), "](?=\\d{3})")
  for (j in numeric) if (is.character(table[[j]])) {
    table[[j]] <- utils::type.convert(gsub(thousands, "", table[[j]], perl = TRUE), as.is = TRUE, dec = dec)
  }
  table
}

# The named object, or else a data frame before a matrix, and a matrix before a table of counts.
choose_table <- function(objects, name) {
  if (nzchar(name)) return(objects[[name]])
  objects <- as.list(objects, all.names = TRUE)
  is_matrix <- function(x) is.matrix(x) && !is.table(x)
  c(Filter(is.data.frame, objects), Filter(is_matrix, objects), Filter(is.table, objects))[[1]]
}

read_binary <- function(path, name) {
  file <- gzfile(path, "rb")
  is_workspace <- identical(readBin(file, "raw", 2), charToRaw("RD"))
  close(file)
  if (is_workspace) load(path, objects <- new.env())
  table <- as.data.frame(if (is_workspace) choose_table(objects, name) else readRDS(path))
  # Columns are asked for by position, and a matrix counts for each of its own.
  spread <- function(x) if (is.matrix(x)) lapply(seq_len(ncol(x)), function(j) x[, j]) else list(x)
  columns <- do.call(c, lapply(unname(as.list(table)), spread))
  structure(columns, names = seq_along(columns), row.names = seq_len(nrow(table)), class = "data.frame")
}

split_table <- function(table, features, target) {
  as_number <- function(x) as.double(if (is.character(x) || is.factor(x)) as.logical(trimws(x)) else x)
  numbers <- unlist(lapply(table[features], as_number), use.names = FALSE)
  storage_of <- function(x) if (is.character(x) || is.factor(x)) "logical" else typeof(x)
  kinds <- vapply(table[features], storage_of, "")
  storage <- Find(function(kind) kind %in% kinds, c("double", "integer", "logical"), nomatch = "double")
  list(X = matrix(as.double(numbers), nrow(table)), y = table[[target]], storage = storage)
}

use_utf8 <- function(category) {
  works <- function(locale) nzchar(suppressWarnings(Sys.setlocale(category, locale)))
  works("en_US.UTF-8") || works("C.UTF-8")
}

# Says whether it worked. Setting the locale again undoes it.
sort_in_english <- function() {
  if (!(capabilities("ICU") && use_utf8("LC_COLLATE"))) return(FALSE)
  icuSetCollate(locale = "en_US")
  sorted <- c("_z", "1", "a", "A", "b", "B", "\u00e9", "f")
  identical(sort(rev(sorted)), sorted)
}

# The formula is the port's own spelling of a checked tree. Its functions are R's, whatever
# the script has defined.
by_formula <- function(table, formula) {
  before <- vapply(c("LC_CTYPE", "LC_COLLATE"), Sys.getlocale, "")
  on.exit(Map(Sys.setlocale, names(before), before))
  if (!l10n_info()[["UTF-8"]]) use_utf8("LC_CTYPE")  # or R cannot read every name
  sorts_in_english <- sort_in_english()
  formula <- eval(parse(text = formula, keep.source = FALSE, encoding = "UTF-8"), asNamespace("stats"))
  rownames(table) <- NULL
  frame <- stats::model.frame(formula, table, na.action = stats::na.omit)
  X <- stats::model.matrix(stats::terms(frame), frame)[, -1, drop = FALSE]
  y <- frame[[1]]
  oldClass(y) <- setdiff(oldClass(y), "AsIs")
  list(
    X = unname(X), y = if (is.matrix(y)) as.vector(y) else unname(y), names = enc2utf8(as.character(colnames(X))),
    rows = as.integer(rownames(frame)), sorts_in_english = sorts_in_english
  )
}

# Without a formula, the last of the columns holds the labels.
prepare <- function(table, steps) {
  last <- length(table)
  data <- if (is.null(steps$formula)) {
    split_table(table, -last, last)
  } else {
    by_formula(table, steps$formula)
  }
  if (isTRUE(steps$scale)) data$X[] <- scale(data$X)
  if (isTRUE(steps$scale) || !is.null(steps$formula)) data$storage <- "double"
  if (!is.null(label <- steps$positive)) {
    is_number <- is.numeric(data$y) || is.logical(data$y)
    by_value <- is_number & data$y %in% utils::type.convert(label, as.is = TRUE)
    data$is_positive <- as.double(as.character(data$y) == label | by_value)
  }
  data
}

# As read.csv spells the names in a header.
syntactic <- function(header) {
  before <- Sys.getlocale("LC_CTYPE")
  on.exit(Sys.setlocale("LC_CTYPE", before))
  if (!l10n_info()[["UTF-8"]]) use_utf8("LC_CTYPE")
  enc2utf8(make.names(header, unique = TRUE))
}

# `labels` are the names of the `columns`. Only a text file has a `header`, and only another a `name`.
read_table <- function(path, columns, labels, numeric, steps, name = NULL, header = NULL, ...) {
  table <- if (is.null(name)) read_text(path, numeric, width = length(header), ...) else read_binary(path, name)
  data <- prepare(stats::setNames(table[columns], labels), steps)
  in_r <- if (is.null(header)) labels else syntactic(header)[columns]
  data$r_names <- if (is.null(steps$formula)) in_r[-length(in_r)] else data$names
  if (!is.null(steps$formula)) for (j in which(in_r != labels)) {
    data$r_names <- gsub(sprintf("`%s`", labels[j]), in_r[j], data$r_names, fixed = TRUE)
  }
  data
}

public_data <- function(package, name, target) {
  if (!nzchar(system.file(package = package))) {
    stop("the R package ", package, " is missing; run install.packages(\"", package, "\")", call. = FALSE)
  }
  objects <- new.env()
  utils::data(list = name, package = package, envir = objects)
  table <- objects[[name]]
  split_table(table, names(table) != target, target)
}
