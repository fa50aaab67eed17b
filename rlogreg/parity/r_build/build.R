# Describes this R, and probes its arithmetic without any help from Python.

# Only base R is in sight, whatever a script has defined.
base::local(envir = base::new.env(parent = base::baseenv()), {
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

  # R rounds each step of its own expressions, so only optim's compiled code can move these ends.
  # They are those of Debian's R 4.2 on x86-64 and on arm64.
  end_of <- function(method, ...) {
    stats::optim(c(-5 / 4, 1), banana, method = method, control = list(...))$par
  }
  ends <- c(
    end_of("BFGS", maxit = 20),
    end_of("Nelder-Mead", maxit = 60, alpha = 9 / 10, beta = 3 / 7, gamma = 7 / 3)
  )
  known_ends <- list(
    plain = c(
      0x1.4dd5df233746cp-1, 0x1.ad4533abf3582p-2, -0x1.d9fe4eb18e5e8p-7, -0x1.6fb6038085bccp-7
    ),
    fused = c(
      0x1.4dd5df23373d6p-1, 0x1.ad4533abf33e2p-2, -0x1.d9fe4eb18e2e9p-7, -0x1.6fb60380874a9p-7
    )
  )
  rounding <- c(names(known_ends)[vapply(known_ends, identical, NA, ends)], "unknown")[1]

  list(
    version = paste(R.version$major, R.version$minor, sep = "."),
    platform = R.version$platform,
    blas = extSoftVersion()[["BLAS"]],
    long_double_bits = if (is.null(.Machine$longdouble.digits)) 53L else .Machine$longdouble.digits,
    optim_rounding = rounding,
    probes = list(
      "x86-64 Linux" = grepl("^x86_64.*linux", R.version$platform),
      "sum() keeps 64 bits" = sum(c(1, 2^-63, -1)) > 0 && sum(c(1, 2^-64, -1)) == 0,
      "%*% adds in order, unfused" = all(mapply(
        multiplies_in_order, c(1, 2, 7, 150, 5, 1001, 61), c(40, 3, 19, 5, 150, 33, 2000)
      )),
      "optim takes the usual path" = all(calls == c(118, 38)) && rounding == "plain"
    )
  )
})
