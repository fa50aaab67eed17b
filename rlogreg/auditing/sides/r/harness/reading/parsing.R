# Turns a file into statements that know their lines, and the lines of their branches.

MARK <- ".rlogreg_lines"
BRANCHING <- c("IF", "FOR", "WHILE", "REPEAT", "FUNCTION", "'\\\\'", "'{'", "AND2", "OR2")

read_code <- function(path) {
  input <- unguarded$file(path, "r")
  on.exit(close(input))
  lines <- readLines(input, warn = FALSE, encoding = "UTF-8")
  if (!all(validUTF8(lines))) lines <- iconv(lines, "latin1", "UTF-8")
  lines <- sub("^\ufeff", "", c(lines, ""))
  if (is_notebook(path)) code_of_notebook(lines) else list(lines = lines)
}

parse_plainly <- function(text) parse(text = text, keep.source = FALSE, encoding = "UTF-8")

check_syntax <- function(lines, name) {
  tryCatch(parse_plainly(lines), error = function(condition) {
    first <- strsplit(conditionMessage(condition), "\n")[[1]][1]
    place <- regmatches(first, regexec("<(text|input)>:(\\d+)|line (\\d+)", first))[[1]]
    line <- if (length(place)) as.integer(paste0(place[3], place[4])) else first_bad_line(lines, first)
    line <- min(line, max(which(nzchar(lines))))
    problem <- sub("^<text>:\\d+:\\d+: ", "", first)
    stop(errorCondition(sprintf("line %d of %s is not valid R: %s", line, name, problem), class = "bad_syntax"))
  })
}

# For the errors that R reports without a line, such as a backslash in "C:\model".
first_bad_line <- function(lines, problem) {
  has_it <- function(n) startsWith(tryCatch({ parse_plainly(lines[seq_len(n)]); "" }, error = conditionMessage), problem)
  Position(has_it, seq_along(lines), nomatch = length(lines))
}

# The rows of the parse data for all that may be an arm, a body or a statement of a block.
branches_in <- function(nodes) {
  choosers <- nodes$parent[nodes$token == "SYMBOL_FUNCTION_CALL" & nodes$text %in% c("ifelse", "switch")]
  holders <- c(
    nodes$parent[nodes$token %in% BRANCHING | nodes$id %in% choosers], nodes$id[nodes$token == "exprlist"]
  )
  unmarkable <- c(choosers, nodes$parent[nodes$text %in% c("...", "_")])
  is_code <- !nodes$terminal & !nodes$token %in% c("forcond", "exprlist")
  is_alone <- nodes$id %in% unmarkable & (nodes$id %in% choosers | nodes$line1 == nodes$line2 & nodes$col2 - nodes$col1 < 3)
  nodes[is_code & nodes$parent %in% holders & !is_alone, ]
}

# R's parsed code has no positions within a statement, so they are written into its text:
# each branch becomes MARK(first line, last line, (branch)).
with_marks <- function(text, branches, offset) {
  starts <- offset(branches$line1, branches$col1)
  ends <- offset(branches$line2, branches$col2) + 1
  inserts <- c(rep("))", length(ends)), sprintf(" %s(%dL, %dL, (", MARK, branches$line1, branches$line2))
  in_order <- order(c(ends, starts), c(rep(-Inf, length(ends)), -ends))
  cuts <- c(ends, starts)[in_order]
  paste0(substring(text, c(1, cuts), c(cuts - 1, nchar(text))), c(inserts[in_order], ""), collapse = "")
}

is_marked <- function(code) head_of(code) == MARK

inside_mark <- function(code) if (is_marked(code)) code[[4]][[2]] else code

# Applies f to each part of a call, or of a function's formal arguments.
with_parts <- function(code, f) {
  parts <- as.list(code)
  is_nested <- vapply(parts, function(part) is.call(part) || is.pairlist(part) && length(part) > 0, NA)
  parts[is_nested] <- lapply(parts[is_nested], f)
  if (is.call(code)) as.call(parts) else as.pairlist(parts)
}

unmarked <- function(code) {
  code <- inside_mark(code)
  if (is.call(code) || is.pairlist(code)) with_parts(code, unmarked) else code
}

statements_of <- function(path, name) {
  code <- read_code(path)
  plain <- check_syntax(code$lines, name)
  if (!length(plain)) return(list())
  # In this copy a column is a character, whatever the locale.
  narrow <- gsub("[^ -~]", "x", gsub("(*UCP)\\s", " ", code$lines, perl = TRUE), perl = TRUE)
  before <- options(keep.parse.data = TRUE)
  on.exit(options(before))
  located <- parse(text = narrow, keep.source = TRUE)
  text <- paste(code$lines, collapse = "\n")
  line_starts <- cumsum(c(0, nchar(code$lines) + 1))
  offset <- function(line, column) line_starts[line] + column
  marked <- parse_plainly(with_marks(text, branches_in(utils::getParseData(located)), offset))

  lapply(seq_along(plain), function(i) {
    at <- as.integer(attr(located, "srcref")[[i]])
    if (!identical(unmarked(marked[[i]]), plain[[i]])) {
      stop(errorCondition(sprintf("line %d of %s cannot be traced", at[1], name), class = "bad_syntax"))
    }
    list(
      file = name, lines = at[c(1, 3)], text = substring(text, offset(at[1], at[5]), offset(at[3], at[6])),
      code = plain[[i]], marked = marked[[i]], condition = if (is.null(code$conditions)) TRUE else code$conditions[[at[1]]]
    )
  })
}
