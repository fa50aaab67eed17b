# Puts a tick at the start of each branch, to tell which of them have run.

sites <- list()
ticks <- new.env()

forget_ticks <- function() rm(list = names(ticks), envir = ticks)

# It holds the primitive itself, so it is quick, and nothing that a script defines can change it.
tick_for <- function(id) as.call(list(`[[<-`, ticks, as.character(id), TRUE))

is_ticked <- function(code) head_of(code) == "{" && length(code) > 1 && is.call(code[[2]]) && is.primitive(code[[2]][[1]])

one_line <- function(code) gsub("\\s+", " ", paste(deparse(code, width.cutoff = 200, nlines = 4), collapse = " "))

lines_of <- function(code, context) if (is_marked(code)) c(code[[2]], code[[3]]) else context$lines

# A context says where code stands: its file and lines, the site around it, the outermost function
# (`owner` and `scope`), the innermost one's `body`, and whether its value is used (`position`).
add_site <- function(context, ...) {
  sites[[length(sites) + 1L]] <<- c(list(...), context)
  length(sites)
}

# `lead` is how the branch is introduced.
traced_site <- function(code, context, lead, kind = "arm", name = NULL, premise = NULL) {
  context$lines <- lines_of(code, context)
  id <- add_site(context, code = unmarked(code), lead = lead, kind = kind, name = name, premise = premise)
  context$parent <- id
  inner <- traced(code, context)
  sites[[id]]["traced"] <<- list(inner)
  call("{", tick_for(id), inner)
}

traced <- function(code, context, matrices = character(), name = NULL) {
  context$lines <- lines_of(code, context)
  code <- inside_mark(code)
  if (!is.call(code)) return(code)
  head <- head_of(code)
  as_value <- replace(context, "position", "value")
  if (head %in% QUOTING) return(unmarked(code))
  if (head == "{") return(traced_block(as.list(code)[-1], context))
  if (head == "function") return(traced_function(code, context, name))
  if (head %in% c("if", "ifelse", "switch") && length(code) > 2) return(traced_choice(code, context, matrices))
  if (head %in% c("for", "while")) return(traced_loop(code, context))
  if (head %in% c("&&", "||")) return(traced_shortcut(code, as_value))
  if (head == "repeat") return(call("repeat", traced(code[[2]], replace(context, "position", "statement"))))
  if (is_plain_assignment(code)) {
    code[3] <- list(traced(code[[3]], as_value, matrices, target_of(code)))
    return(code)
  }
  with_parts(code, function(part) traced(part, as_value))
}

traced_function <- function(code, context, name) {
  plain <- unmarked(code)
  if (is.null(context$scope)) context$scope <- plain
  if (is.null(context$owner)) context$owner <- name
  context["body"] <- list(plain[[3]])
  lead <- sprintf("%sfunction(%s)", if (is.null(name)) "" else paste(name, "<- "), in_words(names(plain[[2]])))
  code[3] <- list(traced_site(code[[3]], replace(context, "position", "last"), lead, "function", name))
  context$parent <- as.integer(code[[3]][[2]][[3]])  # defaults are worked out within the call
  if (length(code[[2]])) code[[2]] <- with_parts(code[[2]], function(part) traced(part, replace(context, "position", "value")))
  code
}

traced_block <- function(statements, context) {
  done <- list(quote(`{`))
  matrices <- character()
  for (i in seq_along(statements)) {
    plain <- unmarked(statements[[i]])
    is_last <- i == length(statements)
    done[i + 1] <- list(traced(statements[[i]], if (is_last) context else replace(context, "position", "statement"), matrices))
    matrices <- matrices_after(plain, matrices)
    # What follows an early exit is in effect its else.
    if (!is_last && !head_of(plain) %in% JUMPS && any(heads_in(plain) %in% JUMPS)) {
      rest <- statements[-seq_len(i)]
      context$lines <- range(vapply(rest, lines_of, integer(2), context))
      lead <- sprintf("after %s:", shortened(one_line(plain), 50))
      return(as.call(c(done, traced_site(as.call(c(quote(`{`), rest)), context, lead))))
    }
  }
  as.call(done)
}

# Where the test and the two arms stand, which names may have put in any order.
places_in_ifelse <- function(code) {
  places <- seq_along(code)[-1]
  code[places] <- as.list(places)
  tryCatch(as.integer(as.list(match.call(ifelse, code))[-1]), error = function(other_names) places)
}

traced_choice <- function(code, context, matrices) {
  head <- head_of(code)
  places <- if (head == "ifelse") places_in_ifelse(code) else seq_along(code)[-1]
  test <- unmarked(code[[places[1]]])
  code[places[1]] <- list(traced(code[[places[1]]], replace(context, "position", "value")))
  for (i in places[-1]) {
    is_first <- i == places[2]
    if (is_blank(code[[i]]) || identical(code[[i]], quote(...))) next
    lead <- switch(head,
      "if" = paste0("if (%s)", if (!is_first) " ... else"),
      ifelse = paste0("ifelse(%s,", if (!is_first) " ...,"),
      switch = paste0("switch(%s, ...,", if (isTRUE(nzchar(names(code)[i]))) paste0(" ", gsub("%", "%%", names(code)[i]), " ="))
    )
    premise <- if (head != "switch") list(test = test, needs = is_first, matrices = matrices, chooser = head)
    code[i] <- list(traced_site(code[[i]], context, sprintf(lead, one_line(test)), premise = premise))
  }
  code
}

traced_loop <- function(code, context) {
  last <- length(code)
  over <- one_line(unmarked(code[[last - 1]]))
  lead <- if (last == 4) sprintf("for (%s in %s)", one_line(code[[2]]), over) else sprintf("while (%s)", over)
  code[last - 1] <- list(traced(code[[last - 1]], replace(context, "position", "value")))
  code[last] <- list(traced_site(code[[last]], replace(context, "position", "statement"), lead))
  code
}

# A plain condition is left as it is, because stopifnot() quotes it.
traced_shortcut <- function(code, context) {
  heads <- heads_in(unmarked(code[[3]]))
  lead <- paste(one_line(unmarked(code[[2]])), head_of(code))
  may_act <- any(heads %in% EFFECTS) || !all(is_base(heads))
  code[2] <- list(traced(code[[2]], context))
  code[3] <- list(if (may_act) traced_site(code[[3]], context, lead, "shortcut") else traced(code[[3]], context))
  code
}

# The file is a site too, so that its branches count if a function sources it.
traced_file <- function(statements, name) {
  context <- list(file = name, position = "statement")
  context$parent <- add_site(context, kind = "file")
  list(tick = tick_for(context$parent), statements = lapply(statements, function(statement) {
    statement["traced"] <- list(traced(statement$marked, c(context, statement["lines"])))
    statement
  }))
}

shortened <- function(text, most) if (nchar(text) > most) paste(substring(text, 1, most - 4), "...") else text

# The outermost sites that have not run and could change a result. `audited` names the functions
# that the audit calls itself.
unrun_sites <- function(audited) {
  has_run <- seq_along(sites) %in% as.integer(names(ticks))
  mentions <- lapply(sites[has_run], function(site) {
    list(scope = site$scope, names = free_names(site$traced, skipped = is_ticked, with_own = TRUE))
  })
  # A function with a name is due only if code that ran refers to it, as to a handler.
  is_due <- function(site) {
    if (is.null(site$name)) return(isTRUE(has_run[site$parent]))
    refers <- function(mention) {
      site$name %in% mention$names && (identical(mention$scope, site$scope) || site$name %in% free_names(mention$scope))
    }
    !site$name %in% c(audited, gathered(sites[has_run], `[[`, "name")) && any(vapply(mentions, refers, NA))
  }
  unrun <- Filter(function(site) is_due(site) && !is_dead(site$premise, site$scope) && matters(site), sites[!has_run])
  lapply(unrun, function(site) list(
    file = site$file, first_line = site$lines[1], last_line = site$lines[2], "function" = c(site$owner, site$file)[1],
    text = shortened(paste0(site$lead, " ", one_line(site$code), if (grepl("^(ifelse|switch)[(].*[,=]$", site$lead)) " ...)"), 120)
  ))
}
