# Describes this R, and probes its arithmetic without any help from Python.

# Only base R is in sight, whatever a script has defined.
base::local(envir = base::new.env(parent = base::baseenv()), {
  # Fixed, irregular numbers, by steps that every machine rounds alike. fingerprints.py has the same.
  scrambled <- function(n) (seq_len(n)^2 * 7919 + seq_len(n) * 104729) %% 65521
  pool <- (scrambled(4099) - 32760) / 12347 * rep_len(c(1 / 64, 1 / 8, 1, 8, 64), 4099)
  irregular <- function(n) rep_len(pool, n)

  # A weighted sum of the numbers' 16-bit words, which is exact.
  digest <- function(x) {
    bytes <- writeBin(as.vector(x), raw(), endian = "little")
    words <- readBin(bytes, "integer", 4 * length(x), size = 2, signed = FALSE, endian = "little")
    sprintf("%.0f", sum(words * rep_len(scrambled(4099) + 1, length(words))))
  }

  # The small ones tell OpenBLAS's kernels apart. Its older versions share the middle ones among
  # threads, and all versions the large ones. Some versions have a way of their own for one row.
  shapes <- list(
    small = c(1, 40, 2, 3, 7, 19, 150, 5, 5, 150, 63, 31, 30, 62, 1003, 9, 9, 1003),
    row = c(rbind(1, c(16:31, 201, 1001, 5003))),
    middle = c(1001, 33, 33, 1001, 3, 5003, 14001, 31, 31, 14001),
    large = c(15013, 31, 31, 15013, 3, 154001, 1021, 457)
  )
  products <- lapply(shapes, function(sizes) {
    product <- function(shape) {
      A <- irregular(prod(shape))
      dim(A) <- shape
      A %*% rev(irregular(shape[2]))
    }
    digest(unlist(apply(matrix(sizes, 2), 2, product)))
  })

  # What OpenBLAS goes by when it chooses how many threads to run.
  threads <- function() {
    status <- if (file.exists("/proc/self/status")) readLines("/proc/self/status")
    allowed <- sub(".*\\s", "", grep("^Cpus_allowed_list", status, value = TRUE))
    spans <- strsplit(unlist(strsplit(allowed, ",")), "-")
    cores <- max(1, sum(vapply(spans, function(ends) diff(range(as.numeric(ends))) + 1, 0)))
    asked <- Sys.getenv(c("OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS", "OMP_NUM_THREADS"))
    asked <- as.numeric(sub("\\D.*", "", asked))
    as.integer(c(min(c(asked[which(asked > 0)], cores)[1], cores), cores))
  }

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
    exp_digest = digest(exp((seq_len(20000) - 10000) / 271)),
    log_digest = digest(log(seq_len(40000) / 40009)),
    matprod = getOption("matprod", "default"),
    products = products,
    threads = threads()[1],
    cores = threads()[2],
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
