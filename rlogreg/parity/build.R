# Describes this R, and probes its arithmetic without any help from Python.

local(envir = new.env(parent = baseenv()), {
  # Fixed, irregular numbers, made without touching the random stream.
  irregular <- function(n) sin(seq_len(n) * 12.9898) * 10^(seq_len(n) %% 5 - 2)

  multiplies_in_order <- function(rows, columns) {
    A <- matrix(irregular(rows * columns), rows)
    v <- rev(irregular(columns))
    by_hand <- numeric(rows)
    for (j in seq_len(columns)) by_hand <- by_hand + A[, j] * v[j]
    identical(drop(A %*% v), by_hand)
  }

  banana <- function(x) 100 * (x[2] - x[1] * x[1])^2 + (1 - x[1])^2
  calls <- stats::optim(c(-1.2, 1), banana, method = "BFGS")$counts

  list(
    version = paste(R.version$major, R.version$minor, sep = "."),
    platform = R.version$platform,
    blas = extSoftVersion()[["BLAS"]],
    long_double_bits = if (is.null(.Machine$longdouble.digits)) 53L else .Machine$longdouble.digits,
    probes = list(
      "x86-64 Linux" = grepl("^x86_64.*linux", R.version$platform),
      "sum() keeps 64 bits" = sum(c(1, 2^-63, -1)) > 0 && sum(c(1, 2^-64, -1)) == 0,
      "%*% adds in order, unfused" = all(mapply(
        multiplies_in_order, c(1, 2, 7, 150, 5, 1001, 61), c(40, 3, 19, 5, 150, 33, 2000)
      )),
      "optim takes the usual path" = all(calls == c(118, 38))
    )
  )
})
