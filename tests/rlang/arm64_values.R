# Prints arm64_values.json: for each result, a digest of all its values and the first few in full.
# It leaves its inputs in the working directory, and they are the same on every build of R.
# The stored file comes from Debian's R for arm64 Linux, run under QEMU as a Neoverse N1:
#   Rscript arm64_values.R > arm64_values.json

entries <- character()
record <- function(name, values) {
  if (is.character(values)) {
    writeLines(values, "result")
  } else {
    writeBin(as.double(values), "result", endian = "little")
    values <- sprintf("%a", as.double(values[1:3]))
  }
  first <- paste0('"', values[1:3], '"', collapse = ", ")
  entries[[name]] <<- sprintf('"%s": {"md5": "%s",\n  "first": [%s]}', name, tools::md5sum("result"), first)
}

n <- 100000
for (kind in c("Rejection", "Rounding")) {
  suppressWarnings(set.seed(1, sample.kind = kind))
  record(paste("sample", kind), c(
    sample(n), sample(4e15, n, TRUE), sample(50, n, TRUE, runif(50)), sample(500, prob = runif(500)),
    sapply(201:400, function(m) sample(m, 500, TRUE, rep_len(1:3 / 10, m)))
  ))
}
set.seed(1, sample.kind = "Rejection")
record("plain runif", runif(n))
record("runif", c(runif(n, -1.25, 22 / 7), runif(n, -runif(7), 1:3 / 3)))
record("plain rnorm", rnorm(n))
record("rnorm", c(rnorm(n, 1 / 3, 22 / 7), rnorm(n, runif(7), 0:2 / 3)))
record("rbinom", rbinom(n, 1, runif(n)))

digits <- function(counts, from = 0:9) {
  ends <- cumsum(counts)
  substring(paste(sample(from, sum(counts), TRUE), collapse = ""), ends - counts + 1, ends)
}
n <- 10000
some <- function(range) sample(range, n, TRUE)
decimals <- c(
  "-23.710229", sprintf("%.6f", 100 * runif(n)),
  paste0(digits(some(1:30)), ".", digits(some(1:50))),
  paste0("0.", digits(some(1:20)), "e", some(-330:310)),
  paste0(digits(some(1:300)), "e", some(-420:-290)),
  paste0("0x", digits(some(1:9)), ".", digits(some(1:13)), "p", some(-1080:-1000)),
  paste0("0x1.", digits(some(13), c(0:9, "a", "f")), "8", strrep(0, some(0:20)), "1p", some(-50:50))
)
writeLines(c("x", decimals), "decimals.csv")
record("read.csv", read.csv("decimals.csv")$x)

# R takes other steps for tiny numbers, which 113 bits show only next to a tie between two doubles.
writeLines(c(
  "x",
  "1213604908147075145304534966088858446597e-325",
  "121363936289261325398778575475375511233e-326",
  "7501378507726649921700251130809814852855264e-349",
  "12255605965604454357104237934887663898727089e-345",
  "661002623804127688964666119074310020530637004e-360",
  "167167111270385768222142051066962701340e-358"
), "tiny.csv")
record("tiny ties", read.csv("tiny.csv")$x)

# These lie next to a tie in the 15th digit. Powers of ten up to 10^22 are exact.
whole <- 100 * (1e13 + floor(8e13 * runif(n))) + some(c(5, 95))
doubles <- c(4552336147055005 / 1e14, whole / 10^some(1:22), whole * 10^some(0:22), whole / 1e22 / 10^some(0:5))
saveRDS(data.frame(x = doubles, text = as.character(doubles)), "doubles.rds")
saveRDS(data.frame(x = doubles), "ascii.rds", ascii = TRUE)
record("paste", paste(doubles))
record("deferred text", readRDS("doubles.rds")$text)
record("ASCII readRDS", readRDS("ascii.rds")$x)
record("factor", colnames(model.matrix(~ factor(x), list(x = doubles[1:50]))))
record("names", colnames(model.matrix(
  ~ 0 + factor(f) + I(x - 45.52336147055005) + I(f %in% 45.52336147055005),
  list(x = doubles[1:3], f = factor(doubles[1:3]))
)))
record("levels", colnames(model.matrix(
  ~ 0 + factor(x, levels = c(1, 45.52336147055005, 2)), list(x = doubles[1])
)))

X <- matrix((runif(100000) - 0.5) * 10^sample(0:9, 100000, TRUE) / 7, 500)
saveRDS(X, "matrix.rds")
record("scale", scale(X))
record("scale about 0", scale(X, center = FALSE))
terms <- paste0("scale(V", 1:200, ")", collapse = " + ")
record("scale in a formula", model.matrix(as.formula(paste("~ 0 +", terms)), as.data.frame(X)))

data <- list(x = abs(c(X)), k = round(c(X)))
record("literal", model.matrix(~ 0 + I(x * 23.710229), data))
record("functions", model.matrix(
  ~ 0 + I(x^3) + I(x^-0.25) + exp(-sqrt(x) / 32) + log(x) + log(x, 3) + log2(x) + log10(x) +
    log1p(x) + I(k %% 7) + I(k %/% -7), data
))

cat(sprintf(
  '{"made_by": "arm64_values.R in %s on %s", "results": {\n%s}}\n',
  R.version.string, R.version$platform, paste(entries, collapse = ",\n")
))
