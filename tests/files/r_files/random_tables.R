# Random data frames with hostile text and every type of column, and R's own account of each cell.

pick <- function(from, n = 1) from[sample.int(length(from), n, replace = TRUE)]
marked <- function(text, encoding) `Encoding<-`(text, encoding)
mixed <- function(x, others, share) {
  swap <- runif(length(x)) < share
  replace(x, swap, pick(others, sum(swap)))
}
with_na <- function(x) mixed(x, NA, 0.2)

texts <- function(n) {
  pieces <- c("a", "NA", "001", " ", "\n", "\r", "\t", "\\", "\\?", "?", "\"", "'", ",", "\001",
              "\u00e9", "\u4e2d", "\U0001f600", "\\n", "=1+1", "")
  whole <- c(marked("f\xfcr \x80\x81", "latin1"), "f\xfcr", "\xe4\xb8", marked("\xff\xc3\xa9", "bytes"))
  made <- vapply(seq_len(n), function(i) paste(pick(pieces, pick(0:3)), collapse = ""), "")
  mixed(made, whole, 0.2)
}
doubles <- function(n) {
  special <- c(NA, NaN, Inf, -Inf, 0, -0, 5e-324, .Machine$double.xmax, 0.1, 1e5, 1e-4)
  mixed(rnorm(n) * 10^pick(-30:30, n), special, 0.4)
}
integers <- function(n) with_na(pick(c(-3:3, 100000L, .Machine$integer.max, -.Machine$integer.max), n))
factors <- function(n, class) {
  structure(with_na(pick(1:3, n)), levels = paste0(1:4, "\u00e9")[sample.int(4)], class = class)
}
zones <- c("UTC", "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe", "EST5EDT", "UTC+3", "")

ordinary <- list(
  doubles, integers, texts = function(n) with_na(texts(n)),
  function(n) with_na(runif(n) < 0.5),
  function(n) rep(NA, n),
  function(n) rep(NA_character_, n),
  function(n) seq_len(n),
  function(n) if (n) (n - 3):-2 else integer(),
  function(n) if (n) 3e9:(3e9 + n - 1) else numeric(),
  function(n) sort(rnorm(n)),
  function(n) .Internal(wrap_meta(texts(n), 0L, 0L)),
  function(n) .Internal(wrap_meta(runif(n) < 0.5, 0L, 0L)),
  function(n) as.character(integers(n)),
  function(n) as.character(seq_len(n)),
  function(n) as.character(with_na(pick(c(NaN, -Inf, 0, 1e5, 123456.7, 0.1 + 0.2, 1 / 3, 1e-20), n))),
  function(n) factors(n, "factor"),
  function(n) factors(n, c("ordered", "factor")),
  function(n) addNA(factors(n, "factor")),
  function(n) structure(pick(1:3, n), levels = c("f\xfcr", marked("\xe9", "latin1"), ""), class = "factor"),
  function(n) I(doubles(n)),
  function(n) array(doubles(n), n),
  function(n) matrix(doubles(n), n, 1),
  function(n) .Date(with_na(pick(-719162:2932896, n))),
  function(n) .Date(with_na(pick(c(0, 0.5, -0.25, 18262.75, -719162, 3.58e7, -8e5, Inf, -Inf), n))),
  function(n) .POSIXct(with_na(round(runif(n, -1e9, 5e9)) + pick(c(0, 0.5), n)), pick(zones)),
  function(n) .POSIXct(round(runif(n, -6e10, 2.5e11)), pick(zones))
)
odd <- list(
  function(n) lapply(seq_len(n), function(i) pick(list(1, 1:3, NULL, sum, globalenv(), iris, y ~ x))[[1]]),
  function(n) I(as.list(seq_len(n))),
  function(n) complex(real = doubles(n), imaginary = doubles(n)),
  function(n) as.raw(pick(0:255, n)),
  function(n) as.difftime(rnorm(n), units = "mins"),
  function(n) as.POSIXlt(.POSIXct(runif(n, 0, 2e9), "America/New_York")),
  function(n) data.frame(u = doubles(n), v = seq_len(n)),
  function(n) array(rnorm(4 * n), c(n, 2, 2))
)

random_table <- function() {
  n <- pick(c(0, 1, 2, 7, 20))
  kinds <- pick(seq_len(length(ordinary) + length(odd)), pick(0:8))
  names <- paste0(seq_along(kinds), pick(c("", " x", "\n", "\u00e9\\", "\""), length(kinds)))
  rows <- pick(list(.set_row_names(n), sample.int(50, n), sprintf("%03d", seq_len(n))))[[1]]
  class <- pick(list(NULL, c("tbl_df", "tbl"), "data.table"))[[1]]
  table <- structure(
    lapply(c(ordinary, odd)[kinds], function(make) make(n)),
    names = names, row.names = rows, class = c(class, "data.frame"), odd = kinds > length(ordinary)
  )
  if (identical(class, "data.table")) attr(table, ".internal.selfref") <- new("externalptr")
  table
}

# Writes a table in a random way, and returns what R reads back.
write_and_read <- function(table, path) {
  way <- list(file = path, version = pick(2:3), ascii = pick(c(FALSE, FALSE, TRUE, NA)))
  way$compress <- pick(c(list(FALSE, "gzip", "bzip2", "xz"), if (has_zstd) "zstd"))[[1]]
  if (grepl("rds$", path)) {
    if (is.na(way$ascii)) { # doubles in hexadecimal, which R 4.5's saveRDS refuses to write
      writeBin(serialize(table, NULL, ascii = NA, version = way$version), path)
    } else {
      do.call(saveRDS, c(list(table), way))
    }
    return(readRDS(path))
  }
  before <- compiler::cmpfun(function(x) x + 1)
  after <- new.env()
  way$ascii <- isTRUE(way$ascii)
  if (identical(way$compress, "zstd")) way$compress <- "gzip"
  do.call(save, c(list(list = c("before", "table", "after")), way))
  load(path, after)
  after$table
}
has_zstd <- !inherits(try(close(zstdfile(tempfile(), "w")), silent = TRUE), "try-error")

as_utf_8 <- function(x) {
  latin <- Encoding(x) == "latin1"
  x[latin] <- enc2utf8(x[latin])
  iconv(x, "UTF-8", "UTF-8", sub = "byte")
}
account <- function(x) {
  if (inherits(x, c("Date", "POSIXct"))) {
    seconds <- as.numeric(x) * if (inherits(x, "Date")) 86400 else 1
    clock <- as.POSIXlt(if (inherits(x, "Date")) .POSIXct(seconds, "UTC") else x)
    year <- clock$year + 1900
    told <- sprintf("%d-%d-%d %d:%d:%.1f", year, clock$mon + 1, clock$mday, clock$hour, clock$min, clock$sec)
    return(ifelse(is.na(seconds), NA, ifelse(is.finite(seconds) & year %in% 1:9999, told, "odd")))
  }
  if (is.double(x)) return(vapply(x, function(v) if (is.na(v)) format(v) else sprintf("%.17g", v), ""))
  as_utf_8(as.character(x))
}
# Lists of lists, so that vectors of length 1 need no care.
table_account <- function(table) {
  cells <- Map(
    function(x, is_odd) if (is_odd) rep("odd", nrow(table)) else as.character(account(x)),
    unclass(table), attr(table, "odd")
  )
  listed <- function(x) lapply(unname(x), function(text) if (!is.na(text)) text)
  list(
    names = listed(names(table)), rows = listed(as.character(attr(table, "row.names"))),
    cells = lapply(unname(cells), listed)
  )
}
