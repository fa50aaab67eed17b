# Keeps a script from changing anything outside R's temporary folder. The guards are against
# accidents: compiled code can get round them.

unguarded <- list()
is_guarding <- FALSE
home_folder <- NULL  # the script's
working_folder <- NULL  # where its setwd() has led
stand_ins <- list()  # for each file that it may have written, the temporary one that took its place
withheld <- character()
missing_file <- NULL
has_read_a_file <- FALSE

SKIPPED <- list(
  base = c(
    "unlink", "file.remove", "file.rename", "file.create", "file.append", "file.symlink", "file.link",
    "dir.create", "Sys.chmod", "Sys.setFileTime", "system", "system2"
  ),
  utils = c(
    "install.packages", "update.packages", "remove.packages", "download.file", "download.packages",
    "zip", "unzip", "tar", "untar", "savehistory", "Rprof", "browseURL"
  )
)
DEVICES <- c("pdf", "png", "jpeg", "bmp", "tiff", "svg", "postscript", "cairo_pdf", "cairo_ps")
# Other packages write from compiled code, so their functions are known by name.
OTHERS_WRITERS <- paste0(
  "^(write|save|install|download|export)($|[._A-Z])|^(ggsave|fwrite|qsave|p_load|p_install|pkg_install|",
  "curl_download|(file|dir)_(delete|move|copy|create)|agg_(png|jpeg|tiff)|db(Write|Remove|Append|Create)Table|dbExecute)$"
)

# Every route to a package's function then leads to what `wrap` makes of it.
replace_function <- function(package, name, wrap) {
  homes <- list(asNamespace(package))
  if (paste0("package:", package) %in% search()) homes <- c(homes, as.environment(paste0("package:", package)))
  real <- get0(name, homes[[1]], mode = "function", inherits = FALSE)
  if (is.null(real)) return()
  replacement <- wrap(real)
  for (home in homes) if (exists(name, home, inherits = FALSE)) {
    unlockBinding(name, home)
    assign(name, replacement, home)
    lockBinding(name, home)
  }
}

# While the script runs, `instead` is called in its place, with the real function first.
guard <- function(package, name, instead) {
  force(instead)
  replace_function(package, name, function(real) {
    if (package == "base") unguarded[[name]] <<- real
    function(...) if (is_guarding) instead(real, ...) else real(...)
  })
}

without_guards <- function(work) {
  before <- is_guarding
  is_guarding <<- FALSE
  on.exit(is_guarding <<- before)
  work
}

is_absolute <- function(path) grepl("^([/\\\\~]|[A-Za-z]:)", path)

full_path <- function(path) {
  file.path(normalizePath(dirname(path), "/", mustWork = FALSE), basename(path))
}

is_temporary <- function(paths) {
  paths <- full_path(paths)
  startsWith(paths, paste0(normalizePath(tempdir(), "/"), "/")) & !grepl("/[.][.](/|$)", paths)
}

is_url <- function(path) grepl("^(https?|ftps?)://", path)

texts_among <- function(...) as.character(unlist(Filter(is.character, list(...))))

withhold <- function(deed) withheld <<- union(withheld, deed)

refuse <- function(reason) stop(errorCondition(reason, class = "refused"))

stamp <- function(path) unlist(file.info(path, extra_cols = FALSE)[c("size", "mtime")])

stand_in_for <- function(path, needs_content) {
  key <- full_path(path)
  if (is.null(stand_ins[[key]])) {
    copy <- tempfile()
    if (needs_content && file.exists(path)) without_guards(file.copy(path, copy, copy.mode = FALSE, copy.date = TRUE))
    stand_ins[[key]] <<- list(path = copy, stamp = stamp(copy))
  }
  stand_ins[[key]]$path
}

# What was withheld since the last time of asking, each as what follows "would".
take_withheld <- function() {
  for (key in names(stand_ins)) {
    now <- stamp(stand_ins[[key]]$path)
    if (!identical(now, stand_ins[[key]]$stamp)) withhold("write a file")
    stand_ins[[key]]$stamp <<- now
  }
  on.exit(withheld <<- character())
  withheld
}

# A script that reads what it has written gets that back, from the stand-in.
guarded_connection <- function(real, description = "", open = "", ...) {
  if (description %in% c("", "stdin", "clipboard", nullfile(), "/dev/stdout", "/dev/stderr") || is_temporary(description)) {
    return(real(description, open, ...))
  }
  if (is_url(description)) refuse("the audit downloads nothing")
  path <- description
  if (!grepl("[wa]", open) && is.null(stand_ins[[full_path(path)]])) {
    beside_script <- file.path(home_folder, path)
    if (!file.exists(path) && !is_absolute(path) && file.exists(beside_script)) path <- beside_script
    consult(path)
    if (file.exists(path)) has_read_a_file <<- TRUE else missing_file <<- path
  }
  # One that is not yet open may be opened for writing later.
  if (!grepl("^r[tb]?$", open) || !is.null(stand_ins[[full_path(path)]])) path <- stand_in_for(path, !grepl("w", open))
  real(path, open, ...)
}

skipping <- function(name, is_harmless) {
  force(name)
  function(real, ...) {
    if (is_harmless(...)) return(without_guards(real(...)))
    withhold(sprintf("call %s()", name))
    invisible(if (name %in% c("unlink", "system", "system2", "download.file")) 0L else TRUE)
  }
}

guard_other_package <- function(package) {
  if (file.exists(file.path(.Library, package)) && identical(utils::packageDescription(package)$Priority, "base")) return()
  writes_temporary_file <- function(...) any(is_temporary(texts_among(...)))
  for (name in grep(OTHERS_WRITERS, getNamespaceExports(package), value = TRUE)) {
    guard(package, name, skipping(name, writes_temporary_file))
  }
}

refuse_to_quit <- function(...) stop(errorCondition("the R code called quit()", class = c("quitting", "refused")))

put_up_guards <- function() {
  for (name in c("file", "gzfile", "bzfile", "xzfile")) guard("base", name, guarded_connection)
  for (name in c("url", "socketConnection")) guard("base", name, function(...) refuse("the audit downloads nothing"))
  guard("base", "pipe", function(...) refuse("the audit starts no other program"))
  for (name in c("q", "quit")) guard("base", name, refuse_to_quit)
  guard("base", "closeAllConnections", function(real) invisible())  # some are the harness's

  all_temporary <- function(...) length(paths <- texts_among(...)) > 0 && all(is_temporary(paths))
  for (name in SKIPPED$base) guard("base", name, skipping(name, all_temporary))
  for (name in SKIPPED$utils) guard("utils", name, skipping(name, function(...) FALSE))
  guard("base", "file.copy", skipping("file.copy", function(from, to, ...) all_temporary(to)))

  no_device <- local({ pdf <- grDevices::pdf; function(...) pdf(NULL) })
  options(device = no_device)
  for (name in DEVICES) guard("grDevices", name, function(real, ...) {
    if (!...length() || !is.null(..1)) withhold("write a file")
    no_device()
  })

  guard("base", "loadNamespace", function(real, package, ...) {
    known <- loadedNamespaces()
    without_guards({
      on.exit(for (name in setdiff(loadedNamespaces(), known)) without_guards(guard_other_package(name)))
      real(package, ...)
    })
  })
}

# Runs the script's code under the guards and in its folder, and returns the lines that it printed.
sheltered <- function(work) {
  output <- rawConnection(raw(), "w")
  sinks <- sink.number()
  folder <- setwd(working_folder)
  sink(output)
  is_guarding <<- TRUE
  on.exit({
    is_guarding <<- FALSE
    while (sink.number() > sinks) sink()
    sink(type = "message")
    close(output)
    working_folder <<- setwd(folder)
  })
  withCallingHandlers(
    work,
    warning = function(condition) tryInvokeRestart("muffleWarning"),
    message = function(condition) tryInvokeRestart("muffleMessage")
  )
  strsplit(rawToChar(rawConnectionValue(output)), "\r?\n", useBytes = TRUE)[[1]]
}
