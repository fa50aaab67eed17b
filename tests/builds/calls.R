# Calls that an audit does not make, for test_calls_on_builds.py. It prints a line for each.
# Usage: Rscript calls.R SCRIPT.R. arm64_calls.txt is the output of Debian's R 4.2.2 on arm64.

source(commandArgs(TRUE)[1])
say <- function(name, values) cat(name, sprintf("%a", as.numeric(unlist(values))), "\n")

set.seed(1)
m <- 203
X <- matrix((runif(m * 9) - 0.5) / 0.3, m)
y <- as.numeric(X[, 1] - X[, 2] + runif(m) / 0.2 > 2.5)
theta <- (runif(10) - 0.5) / 0.7
design <- cbind(1, X)

fit <- function(method, gradient, ...) {
  found <- optim(theta, CostFunction, if (gradient) GradFunction,
    X = design, y = y, Lambda = 0.3, method = method, control = list(...), hessian = TRUE
  )
  found[c("par", "value", "hessian")]
}
say("bfgs", fit("BFGS", TRUE))
say("differences", fit("BFGS", FALSE, ndeps = rep(3e-4, 10)))
say("scaled", fit("BFGS", TRUE, fnscale = 0.7, parscale = (1:10) / 3))
say("scaled_differences", fit("BFGS", FALSE, fnscale = 0.7, parscale = (1:10) / 3))
say("simplex", fit("Nelder-Mead", FALSE))
say("odd_simplex", fit("Nelder-Mead", FALSE, alpha = 0.9, beta = 0.4, gamma = 2.3, fnscale = 3))

probability <- function(rows) 1 / (1 + exp(-design[rows, , drop = FALSE] %*% theta))
say("predict", lapply(list(1, 2:4, 5:41), probability))

design[3, 2] <- sign(theta[2]) * if (y[3]) Inf else -Inf
say("infinite", GradFunction(design, y, theta, 0.3)[-2])
