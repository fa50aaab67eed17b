# The files and folders that the functions depend on, so that a recording can tell when it is stale.

consulted <- character()  # by the current statement or, after loading, by the functions

# Each is kept as the script gives it if that is absolute, and else as seen from the script's folder.
consult <- function(paths) {
  for (path in as.character(paths[!is.na(paths) & nzchar(paths)])) {
    full <- full_path(path)
    is_rs <- any(startsWith(full, normalizePath(c(R.home(), .libPaths(), "/dev", "/proc"), "/", mustWork = FALSE)))
    is_at_home <- startsWith(full, paste0(home_folder, "/"))
    if (is_rs || is_temporary(path) && !is_at_home) next
    consulted[if (is_at_home || !is_absolute(path)) from_home(full) else path.expand(path)] <<- full
  }
}

from_home <- function(path) {
  to <- strsplit(path, "/")[[1]]
  from <- strsplit(home_folder, "/")[[1]]
  shared <- sum(cumprod(utils::head(to, length(from)) == utils::head(from, length(to))))
  paste(c(".", rep("..", length(from) - shared), to[-seq_len(shared)]), collapse = "/")
}

# These stand before base R's for the script alone.
looking_for_files <- function() {
  watched <- function(real, places) function(...) {
    consult(places(...))
    real(...)
  }
  listed <- function(path = ".", ...) path
  list(
    file.exists = watched(file.exists, c), dir.exists = watched(dir.exists, c), list.files = watched(list.files, listed),
    dir = watched(dir, listed), Sys.glob = watched(Sys.glob, function(paths, ...) dirname(paths))
  )
}

# A file is known by its content, and a folder by the R code in it.
state_of <- function(path) {
  if (dir.exists(path)) return(paste(c("folder", sort(list.files(path, "[.](r|rmd|qmd)$", ignore.case = TRUE), method = "radix")), collapse = "/"))
  if (file.exists(path)) unname(tools::md5sum(path)) else "absent"
}

# A table that only the script's own analysis reads is none of them.
inputs_of <- function(names) {
  needed <- reach(names)$names
  found <- consulted
  for (step in rev(history)) {
    sets <- setdiff(c(step$changed, names_assigned(step$code)), "m")
    if (!any(sets %in% needed) && !any(heads_in(step$code) %in% c(SOURCING, "eval"))) next
    found[names(step$consulted)] <- step$consulted
    needed <- union(needed, reach(step$uses)$names)
  }
  list(paths = as.character(names(found)), states = vapply(unname(found), state_of, "", USE.NAMES = FALSE))
}
