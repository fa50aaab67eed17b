# Completes an exported audit. Run `Rscript run.R`; it needs R 4.0 or later, and no package.
#
# It tests the copy of your script that lies in this folder. To test the script in its own place,
# among the files that it reads, name it: `Rscript run.R path/to/script.R`.

local(envir = new.env(parent = baseenv()), {
  if (getRversion() < "4.0") stop("this needs R 4.0 or later", call. = FALSE)
  own_script <- normalizePath(commandArgs(TRUE)[seq_len(min(1, length(commandArgs(TRUE))))], "/", mustWork = TRUE)
  this_file <- gsub("~+~", " ", sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)), fixed = TRUE)
  folder <- normalizePath(if (file.exists("questions.rds")) "." else dirname(c(this_file, ".")[1]), "/")
  setwd(folder)
  export <- readRDS("questions.rds")
  script <- c(own_script, file.path(folder, export$script))[1]

  found <- tools::md5sum(c(script, names(export$md5)[-1]))
  changed <- names(found)[is.na(found) | found != unlist(export$md5)]
  if (length(changed)) stop(changed[1], " is not the file that was exported; export again", call. = FALSE)

  sys.source("harness/main.R", environment(), chdir = TRUE)
  harness <- as.list(as.environment("rlogreg_harness"), all.names = TRUE)
  in_place <- function(arguments) {
    for (name in intersect(c("path", "original_path"), names(arguments))) {
      arguments[[name]] <- if (arguments[[name]] == export$script) script else file.path(folder, arguments[[name]])
    }
    arguments
  }

  replies <- vector("list", length(export$questions))
  sourced <- character()
  for (i in seq_along(replies)) {
    question <- export$questions[[i]]
    reply <- tryCatch(
      suppressWarnings(do.call(harness[[paste0(".rlogreg_", question$entry)]], in_place(question$arguments))),
      error = function(condition) stop("R failed on ", basename(script), ": ", conditionMessage(condition), call. = FALSE)
    )
    replies[[i]] <- reply
    sourced <- union(sourced, c(reply[["helpers"]], reply[["code"]][["helpers"]]))
    if (i %% 50 == 0) message(i, " of ", length(replies))
  }

  contents <- lapply(sourced, function(path) readBin(path, "raw", file.size(path)))
  whole <- list(id = export$id, replies = replies, script = script, sourced = sourced, contents = contents)
  saveRDS(whole, file.path(folder, "replies.part"), version = 2)
  file.rename(file.path(folder, "replies.part"), file.path(folder, "replies.rds"))
  message("Done. Bring replies.rds back to the exported folder, and run: rlogreg audit --recorded ", basename(folder))
})
