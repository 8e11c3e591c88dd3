# The observer for record_r, which supplies `statements`, `text` and `folder`. It writes down
# what a translation needs: the syntax tree,
# the type of each sub-expression, the data that each statement made, and the random state.
#
# Types come from wrapping sub-expressions in .port_note(), which returns its argument. Only the
# arguments of functions known to evaluate them are wrapped; functions.json lists those.

known <- jsonlite::read_json(file.path(folder, "functions.json"), simplifyVector = TRUE)
ENOUGH_VISITS <- 30
# These name their columns after the text of unnamed arguments.
NAMING <- c("data.frame", "cbind", "rbind", "table", "tibble", "data.table", "cbind.data.frame", "attach")
MAKING_COLUMNS <- c("mutate", "transmute", "summarise", "summarize")
QUOTED_ARGUMENTS <- c("select", "strata", ".before", ".after", ".by", "env")
# Where a function is passed by name, R looks past any other variable of that name.
FUNCTION_POSITIONS <- c(lapply = 3, sapply = 3, vapply = 3, apply = 4, tapply = 4, aggregate = 4, do.call = 2,
                        Reduce = 2, Filter = 2)
types <- new.env()
own_functions <- character()
last_id <- 0L
watching <- TRUE
records <- list()

seed <- function() get0(".Random.seed", globalenv(), inherits = FALSE)
write <- function(value, name) {
  jsonlite::write_json(value, file.path(folder, name), auto_unbox = TRUE, null = "null", digits = NA)
}
texts <- function(x) if (!is.null(x)) I(as.character(x))

# Types -----------------------------------------------------------------------------------------

mode_of <- function(x) {
  if (is.factor(x)) "factor" else if (inherits(x, c("Date", "POSIXt"))) "date" else typeof(x)
}

has_predict <- function(x) {
  if (isS4(x)) return(methods::hasMethod("predict", class(x), where = globalenv()))
  any(vapply(class(x), function(name) !is.null(getS3method("predict", name, TRUE, globalenv())), NA))
}

is_fractional <- function(x) is.double(x) && any(unclass(x) %% 1 != 0, na.rm = TRUE)

describe <- function(x, depth = 1) {
  type <- list(classes = texts(class(x)), mode = mode_of(x))
  type$predicts <- (is.object(x) && !is.data.frame(x) && !is.factor(x)) && has_predict(x)
  if (!is.environment(x)) type$dim <- if (!is.null(dim(x))) I(dim(x))
  if (!is.atomic(x) && !is.list(x)) return(type)
  names <- if (length(dim(x)) == 2) colnames(x) else names(x)
  type$length <- length(x)
  type$named <- !is.null(names)
  type$names <- if (length(names) <= 2000) texts(names)
  if (is.atomic(x) || is.data.frame(x)) type$has_na <- anyNA(x)
  if (is.numeric(x)) type$repeats <- anyDuplicated(as.vector(x)) > 0
  if (is.numeric(x)) type$negative <- any(x < 0, na.rm = TRUE)
  type$fractional <- is_fractional(x)
  if (is.factor(x)) type$n_levels <- nlevels(x)
  if (is.character(x) && length(x) <= 50) type$texts <- texts(x[!is.na(x)])
  if (is.character(x) && length(x) > 0) type$numerals <- all(grepl("^[0-9]+$", x, useBytes = TRUE))
  if (depth > 0 && inherits(x, c("list", "caretList")) && !is.data.frame(x) && length(x) > 0) {
    type$member <- describe(x[[1]], depth - 1)
  }
  if (is.data.frame(x)) {
    type$fractions <- I(unname(vapply(x, is_fractional, NA)))
    type$modes <- texts(vapply(x, mode_of, ""))
    type$row_labels <- is.character(attr(x, "row.names"))
  }
  if (inherits(x, "grouped_df")) type$groups <- texts(setdiff(names(attr(x, "groups")), ".rows"))
  if (inherits(x, "ranger")) type$variant <- x$treetype
  if (inherits(x, "varImp.train")) type$variant <- x$model
  if (inherits(x, "train") && !is.null(x$preProcess)) type$variant <- "preprocessed"
  if (inherits(x, "glm")) type$variant <- x$family$family
  if (inherits(x, "lm") && (!is.null(x$offset) || !length(attr(x$terms, "term.labels")))) type$variant <- "statsmodels"
  if (inherits(x, "rpart")) type$variant <- x$method
  type
}

# A loop over columns meets several modes in one place.
common_mode <- function(old, new) {
  modes <- union(old, new)
  if (length(modes) == 1) return(new)
  if (all(modes %in% c("integer", "double"))) return("double")
  is_mixed <- all(modes %in% c("logical", "integer", "double", "character", "factor", "mixed"))
  if (is_mixed && !identical(old, "logical")) "mixed" else new
}

note <- function(id, value) {
  before <- seed()
  shown <- withVisible(value)
  key <- as.character(id)
  old <- types[[key]]
  if (is.null(old) || old$visits < ENOUGH_VISITS) {
    type <- describe(shown$value)
    type$visits <- 1 + if (is.null(old)) 0 else old$visits
    type$drew <- isTRUE(old$drew) || !identical(before, seed())
    type$has_na <- isTRUE(old$has_na) || isTRUE(type$has_na)
    type$length <- max(old$length, type$length, 0)
    type$fractional <- isTRUE(type$fractional) && !isFALSE(old[["fractional"]])
    if (is.character(shown$value)) type$texts <- texts(union(old$texts, type$texts))
    type$mode <- common_mode(old[["mode"]], type[["mode"]])
    types[[key]] <- type
  }
  if (shown$visible) shown$value else invisible(shown$value)
}

# Learns the types of arguments that cannot be wrapped by evaluating them once more, unseen.
peek <- function(arguments, value) {
  before <- seed()
  old <- options(pyensemble.unrecorded = TRUE)
  for (argument in arguments) try(suppressWarnings(eval(argument, parent.frame())), silent = TRUE)
  options(old)
  if (!is.null(before)) assign(".Random.seed", before, globalenv())
  value
}
assigned_values <- function(part) {
  if (head_of(part) == ".port_note" && head_of(part[[3]]) == ":=") Filter(is.call, as.list(part[[3]])[-1]) else part
}
# A data.table reads the text of its subscripts, so it must get them as they were written.
index <- function(unused, code) {
  code <- substitute(code)
  frame <- parent.frame()
  table <- eval(code[[2]], frame)
  if (inherits(table, "data.table")) {
    columns <- list2env(as.list(table), parent = frame)
    parts <- Filter(is.call, as.list(code)[-(1:2)])
    do.call(peek, list(as.expression(unlist(lapply(parts, assigned_values))), NULL), envir = columns)
    code <- as_written(code)
  }
  if (":=" %in% all.names(code) && is.name(code[[2]])) return(invisible(eval(code, frame)))
  code[[2]] <- quote(.port_table)
  eval(code, list(.port_table = table), frame)
}
attach(list(.port_note = note, .port_peek = peek, .port_index = index), name = "port")

# The syntax tree, and the same code with notes --------------------------------------------------

head_of <- function(e) {
  head <- if (is.call(e)) e[[1]]
  if (is.call(head) && identical(head[[1]], quote(`::`))) head <- head[[3]]
  if (is.name(head)) as.character(head) else ""
}
is_dot <- function(e) identical(e, quote(.))
count_dots <- function(e) {
  if (!is.call(e)) return(as.integer(is_dot(e)))
  if (head_of(e) == "~") return(0L)
  sum(vapply(as.list(e)[-1], count_dots, 0L))
}

# In x %<>% f %>% g, the whole chain's value goes back to x.
piped_back <- function(e) switch(head_of(e), `%<>%` = e[[2]], `%>%` = piped_back(e[[2]]))
piped_on <- function(e) call("%>%", if (head_of(e) == "%<>%") e[[2]] else piped_on(e[[2]]), e[[3]])

# x %>% f(y) is f(x, y). If the dot is needed again, it becomes x %>% { f(., y) }.
without_pipe <- function(e) {
  if (!is.null(target <- piped_back(e))) return(call("<-", target, piped_on(e)))
  if (head_of(e) != "%>%" || head_of(e[[3]]) == "{") return(e)
  step <- e[[3]]
  if (!is.call(step) || identical(step[[1]], quote(`::`)) || head_of(step) == "(") step <- as.call(list(step))
  parts <- as.list(step)
  if (!any(vapply(parts, is_dot, NA))) parts <- append(parts, quote(.), 1)
  if (count_dots(as.call(parts)) > 1) return(call("%>%", e[[2]], call("{", as.call(parts))))
  parts[[which(vapply(parts, is_dot, NA))]] <- e[[2]]
  as.call(parts)
}

walk <- function(e, wrap = TRUE) {
  e <- without_pipe(e)
  id <- last_id <<- last_id + 1L
  made <- if (is.call(e)) walk_call(e, wrap) else list(node = leaf(e), code = e)
  made$node$id <- id
  made$node$text <- if (head_of(e) != "{") paste(trimws(deparse(e, 500L)), collapse = " ")
  is_value <- !head_of(e) %in% c("{", "<-", "=", "<<-", "for", "while", "repeat", "return", "break", "next", "~")
  if (wrap && is_value && (is.call(e) || is.name(e)) && !identical(e, quote(...))) {
    made$code <- call(".port_note", id, made$code)
  }
  made
}

leaf <- function(e) {
  if (is.name(e)) return(list(kind = "name", name = as.character(e)))
  if (is.null(e)) return(list(kind = "null"))
  if (is.na(e)) return(list(kind = "na"))
  list(kind = typeof(e), name = if (is.double(e)) sprintf("%.17g", e) else as.character(e))
}

# For purrr, ~ .x + 1 is short for function(.x) .x + 1.
with_lambdas <- function(e, parameters) {
  for (i in seq_along(e)[-1]) {
    if (is.call(e[[i]]) && head_of(e[[i]]) == "~" && length(e[[i]]) == 2 && count_dots(e[[i]][[2]]) == 0) {
      e[[i]] <- call("function", as.pairlist(parameters), e[[i]][[2]])
    }
  }
  e
}

walk_call <- function(e, wrap) {
  name <- head_of(e)
  if (grepl("^map(_[a-z]+)?$", name)) e <- with_lambdas(e, alist(.x = ))
  if (grepl("^(map2|imap)(_[a-z]+)?$", name)) e <- with_lambdas(e, alist(.x = , .y = ))
  if (name == "function") return(walk_function(e, wrap))
  if (name %in% c("<-", "=") && !is.call(e[[2]]) && head_of(e[[3]]) %in% c("function", "Negate")) {
    own_functions <<- c(own_functions, as.character(e[[2]]))
  }
  labels <- if (is.null(names(e))) character(length(e)) else names(e)
  code <- e
  arguments <- list()
  peeks <- list()
  for (i in seq_along(e)[-1]) {
    if (identical(e[[i]], quote(expr = ))) {
      arguments[[i - 1]] <- list(kind = "empty", id = 0, label = labels[i])
      next
    }
    is_target <- name %in% c("<-", "=", "<<-") && i == 2
    is_watched <- (wrap && evaluates(name, i, labels[i], e[[i]])) || (watching && is_column_function(name, e[[i]]))
    made <- if (is_target) walk_target(e[[i]], wrap) else walk(e[[i]], is_watched)
    if (name %in% NAMING && labels[i] == "") peeks <- c(peeks, made$code) else code[i] <- list(made$code)
    if (is_target) peeks <- made$peeks
    made$node$label <- labels[i]
    if (name == "{" && !is.null(attr(e, "srcref"))) {
      made$node$lines <- I(as.integer(attr(e, "srcref")[[i]])[c(1, 3)])
    }
    arguments[[i - 1]] <- made$node
  }
  if (name == "%>%" && wrap && head_of(e[[3]]) != "{") code <- e
  if (name == "[" && wrap && !is.numeric(e[[2]])) code <- call(".port_index", NULL, code)
  if (wrap && length(peeks)) {
    code <- if (name %in% NAMING) call(".port_peek", as.expression(peeks), code)
            else call("{", call(".port_peek", as.expression(peeks), NULL), code)
  }
  list(node = list(kind = "call", name = name, arguments = arguments), code = code)
}

# A plain expression is translated for each column's own type, and needs no watching.
is_column_function <- function(name, argument) {
  grepl("^(across|(mutate|summari[sz]e)_(all|if|at))$", name) && head_of(argument) == "function" &&
    any(c("<-", "=", "if") %in% all.names(argument[[3]]))
}

evaluates <- function(name, i, label, argument) {
  if (is.name(argument) && (label == "FUN" || isTRUE(FUNCTION_POSITIONS[name] == i && label == ""))) return(FALSE)
  if (name %in% MAKING_COLUMNS && i > 2 && label == "") return(FALSE)
  if (name %in% c("$", "@", known$first_only)) return(i == 2)
  if (name == "for") return(i > 2)
  if (name %in% c("<-", "=", "<<-", "{", "while", "repeat", "%>%", "return", "system.time", "capture.output", "tryCatch", "try", "assign", ":=")) return(TRUE)
  name %in% c(known$evaluating, own_functions) && !label %in% QUOTED_ARGUMENTS
}

# In x$a[i] <- v, only i can be wrapped. The types of x and x$a are peeked at.
walk_target <- function(e, wrap) {
  if (!is.call(e)) {
    made <- walk(e, FALSE)
    return(c(made, list(peeks = list())))
  }
  inner <- walk_target(e[[2]], wrap)
  stand_in <- e
  stand_in[[2]] <- 0
  made <- walk_call(stand_in, wrap)
  code <- if (head_of(made$code) == head_of(e)) made$code else e
  code[[2]] <- inner$code
  made$node$arguments[[1]] <- inner$node
  made$node$id <- last_id <<- last_id + 1L
  list(node = made$node, code = code, peeks = c(inner$peeks, call(".port_note", inner$node$id, e[[2]])))
}

walk_function <- function(e, wrap) {
  parameters <- lapply(names(e[[2]]), function(name) {
    has_default <- !identical(e[[2]][[name]], quote(expr = ))
    node <- if (has_default) walk(e[[2]][[name]], FALSE)$node else list(kind = "empty", id = 0)
    c(node, label = name)
  })
  body <- walk(e[[3]], wrap)
  # A cluster's workers get the function without the notes' own.
  e[3] <- list(call("if", quote(exists(".port_note")), body$code, e[[3]]))
  list(node = list(kind = "call", name = "function", arguments = c(parameters, list(body$node))), code = e)
}

# Data ------------------------------------------------------------------------------------------

is_column <- function(x) {
  is.atomic(x) && NCOL(x) == 1 && length(dim(x)) <= 2 && !is.null(x) && !anyNA(levels(x)) &&
    mode_of(x) %in% c("logical", "integer", "double", "character", "factor", "date")
}

column <- function(x) {
  mode <- mode_of(x)
  numbers <- function(x) jsonlite::base64_enc(writeBin(as.double(x), raw(), endian = "little"))
  values <- switch(mode, character = texts(x), date = numbers(as.POSIXct(x)), numbers(unclass(x)))
  list(mode = mode, values = values, levels = texts(levels(x)), ordered = is.ordered(x))
}

# NULL for anything but vectors, tables and lists of them.
as_data <- function(x) {
  is_matrix <- is.matrix(x) && ncol(x) > 1 && is.atomic(x)
  if (is_matrix) x <- as.data.frame(unclass(x))
  if (is.data.frame(x)) {
    if (!all(vapply(x, is_column, NA))) return(NULL)
    rows <- attr(x, "row.names")
    is_numbered <- !is_matrix && all(grepl("^[1-9][0-9]{0,8}$", rows, useBytes = TRUE))
    list(kind = "frame", names = texts(names(x)), rows = if (is.character(rows) && !is_numbered) texts(rows),
         numbers = if (is_numbered && !identical(as.integer(rows), seq_along(rows))) I(as.integer(rows)),
         parts = unname(lapply(x, column)))
  } else if (is_column(x)) {
    list(kind = "vector", rows = texts(names(x)), parts = list(column(x)))
  } else if (is.list(x) && !is.object(x) && length(x) > 0) {
    parts <- unname(lapply(x, as_data))
    if (!any(vapply(parts, is.null, NA))) list(kind = "list", names = texts(names(x)), parts = parts)
  }
}

# Running ---------------------------------------------------------------------------------------

evaluate <- function(i) {
  writeLines(as.character(i), file.path(folder, "reached"))
  watching <<- !i %in% known$unwatched
  made <- walk(statements[[i]], watching)
  before <- as.list(globalenv())
  shown <- withVisible(eval(made$code, globalenv()))
  after <- as.list(globalenv())
  assigned <- switch(head_of(statements[[i]]),
    `<-` = , `=` = , `<<-` = all.vars(statements[[i]][[2]])[1],
    `[` = if (":=" %in% all.names(statements[[i]])) all.vars(statements[[i]][[2]])[1],
    # These change a data.table in place, so that it still looks identical to what it was.
    setnames = , setorder = , setorderv = , setkey = , setkeyv = , setcolorder = , set = all.vars(statements[[i]][[2]])[1],
    data = as.character(statements[[i]][-1])
  )
  is_new <- function(name) !name %in% names(before) || !identical(before[[name]], after[[name]])
  changed <- union(intersect(assigned, names(after)), sort(Filter(is_new, names(after))))
  values <- after[changed]
  data <- Filter(Negate(is.null), lapply(values, as_data))
  if (length(data)) write(data, sprintf("data-%d.json", i))
  records[[i]] <<- list(
    node = made$node, lines = I(as.integer(attr(statements, "srcref")[[i]])[c(1, 3)]),
    source = paste(as.character(attr(statements, "srcref")[[i]]), collapse = "\n"),
    visible = shown$visible, made = if (length(values)) lapply(values, describe), saved = texts(names(data))
  )
  shown
}

states <- list()
keep_state <- function() {
  state <- seed()
  states[length(states) + 1] <<- list(if (!is.null(state)) jsonlite::base64_enc(writeBin(state, raw(), endian = "little")))
}

# A data set that a package offers without data(), such as mtcars, is saved when first named.
packaged <- list()
keep_packaged <- function(i) {
  for (name in setdiff(all.vars(statements[[i]]), c(ls(globalenv()), names(packaged)))) {
    value <- get0(name, globalenv())
    if (is.data.frame(value)) packaged[[name]] <<- as_data(value)
  }
  keep_qualified(statements[[i]])
}
keep_qualified <- function(e) {
  if (!is.call(e)) return()
  if (identical(e[[1]], quote(`::`))) {
    value <- tryCatch(eval(e), error = function(error) NULL)
    if (is.data.frame(value)) packaged[[as.character(e[[3]])]] <<- as_data(value)
  } else for (i in seq_along(e)[-1]) if (is.call(e[[i]])) keep_qualified(e[[i]])
}

as_written <- function(e) {
  if (!is.call(e)) return(e)
  if (head_of(e) %in% c(".port_note", ".port_peek", ".port_index")) return(as_written(e[[3]]))
  for (i in seq_along(e)[-1]) if (is.call(e[[i]])) e[i] <- list(as_written(e[[i]]))
  e
}

# Printing can draw, as a ggplot's jitter does, so the state is read between statements.
before_statement <- function(i) {
  keep_state()
  keep_packaged(i)
}

finish <- function() {
  keep_state()
  tokens <- getParseData(statements)
  comments <- tokens[tokens$token == "COMMENT", ]
  if (length(packaged)) write(packaged, "data-0.json")
  write(list(
    statements = records, types = as.list(types), states = states, packaged = texts(names(packaged)),
    comments = unname(Map(list, comments$line1, comments$text))
  ), "trace.json")
}
