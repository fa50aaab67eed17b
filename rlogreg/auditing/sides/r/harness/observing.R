# Calls the script's functions on one case.

script <- function(name) {
  found <- get0(name, globalenv(), mode = "function")
  if (is.null(found)) stop("the script has no function called ", name, call. = FALSE)
  found
}

observe <- function(X, y, Lambda, probe, is_one_vs_all, call = NULL) {
  imposed <<- call
  on.exit(imposed <<- NULL)
  functions <- Map(script, c("CostFunction", "GradFunction", "TrainLogisticReg", "OneVsAllFunction"))
  target <- if (is_one_vs_all) as.double(y == y[1]) else y
  seen <- list()
  attempt <- function(work) {
    tryCatch(work, error = function(condition) seen$error <<- conditionMessage(condition))
  }

  assign("m", nrow(X), envir = globalenv())
  attempt({
    seen$cost <- as.double(functions$CostFunction(cbind(1, X), target, probe, Lambda))
    seen$gradient <- as.double(functions$GradFunction(cbind(1, X), target, probe, Lambda))
  })

  # A fit must not depend on what an earlier one left behind.
  assign("m", 2 * nrow(X) + 3, envir = globalenv())
  runs <<- list()
  attempt({
    seen$printed <- utils::capture.output(
      fit <- if (is_one_vs_all) functions$OneVsAllFunction(X, y, Lambda) else functions$TrainLogisticReg(X, y, Lambda)
    )
    theta <- if (is_one_vs_all) as.matrix(fit$Theta) else t(as.double(fit))
    seen$theta <- matrix(as.double(theta), nrow(theta))
    if (is_one_vs_all) {
      table <- as.data.frame(fit$Predict)
      seen$classes <- as.character(rownames(theta))
      seen$Final <- as.double(table[["Final"]])
      probabilities <- unlist(table[names(table) != "Final"], use.names = FALSE)
      seen$probabilities <- matrix(as.double(probabilities), nrow(table))
    }
  })
  seen$runs <- lapply(runs, `[[`, "flat")
  seen$settings <- settings_behind(seen$theta)
  seen
}
