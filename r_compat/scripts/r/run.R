# Runs a user's script a statement at a time, as Rscript would, and writes what it did as JSON.
# Its one argument is a JSON file that names the code, the output and any observer.
#
# Nothing of ours is in the global environment, so the script can neither see nor remove it.

local(envir = new.env(parent = baseenv()), {
  if (!requireNamespace("jsonlite", quietly = TRUE)) quit(status = 86L)
  job <- jsonlite::read_json(commandArgs(TRUE))
  for (file in c("values.R", "models.R", "calls.R")) {
    sys.source(file.path(job$recorder, file), environment())
  }

  text <- readLines(job$code, encoding = "UTF-8", warn = FALSE)
  script <- srcfilecopy(job$name, text)
  statement_line <- 0L
  failure <- NULL
  warned <- character()
  variables <- list()
  started <- proc.time()[["elapsed"]]

  column_types <- function(value) {
    if (is.data.frame(value)) lapply(value, function(column) c(mode(column), levels(column)))
  }

  # Whether a statement uses the clock or a temporary path, which differ between any two runs.
  is_volatile <- function(statement) {
    # A model that was fitted inside system.time() passes nothing of the clock on.
    passes_on <- function(one) {
      one$volatile && (is.atomic(one$value) || is.data.frame(one$value) || is.function(one$value))
    }
    sources <- c(
      "Sys.time", "Sys.Date", "proc.time", "system.time", "tempdir", "tempfile",
      names(Filter(passes_on, variables))
    )
    any(all.names(statement) %in% sources)
  }

  # Whether it reads a model's rows for each resample, which R lists in no particular order.
  is_unordered <- function(statement) {
    used <- all.names(statement)
    read <- variables[intersect(used, names(variables))]
    has_model <- any(vapply(read, function(one) inherits(one$value, "train"), NA))
    "resample" %in% used || (has_model && "pred" %in% used && !any(startsWith(used, "predict"))) ||
      any(vapply(read, function(one) one$unordered, NA))
  }

  # Notes when each variable was made and last changed, and when each column got its type.
  note_variables <- function(statement) {
    volatile <- is_volatile(statement)
    unordered <- is_unordered(statement)
    for (name in ls(globalenv())) {
      if (bindingIsActive(name, globalenv())) next
      value <- get(name, globalenv())
      old <- variables[[name]]
      if (!is.null(old) && identical(old$value, value)) next
      types <- column_types(value)
      known <- column_types(old$value)
      typed <- lapply(stats::setNames(nm = names(types)), function(column) {
        if (identical(types[[column]], known[[column]])) old$typed[[column]] else statement_line
      })
      variables[[name]] <<- list(
        value = value, first_line = min(old$first_line, statement_line), line = statement_line,
        typed = typed, step = length(calls), volatile = volatile,
        unordered = unordered && (is.atomic(value) || is.data.frame(value) || !is.object(value))
      )
    }
  }

  write_recording <- function(...) {
    if (file.exists(job$output)) return()
    paused <<- TRUE
    kept <- variables[intersect(names(variables), ls(globalenv()))]
    kept <- Filter(function(variable) !is.function(variable$value), kept)
    for (name in names(kept)) {
      kept[[name]]["value"] <- list(attempt(plain_value(kept[[name]]$value)))
    }
    version_of <- function(name) utils::packageDescription(name)$Version
    packages <- c(R = "base", stats::setNames(nm = intersect(names(WATCHED), loadedNamespaces())))
    recording <- list(
      calls = calls, variables = kept, draws = draws, failure = failure, warnings = I(warned),
      versions = lapply(packages[!names(packages) %in% c("base", "stats")], version_of),
      seconds = proc.time()[["elapsed"]] - started
    )
    # 17 digits give every double back exactly.
    json <- jsonlite::toJSON(recording, auto_unbox = TRUE, digits = I(17), null = "null", na = "null")
    writeLines(enc2utf8(json), job$output, useBytes = TRUE)
  }

  fail <- function(line, message) {
    failure <<- list(line = line, message = message)
    quit(status = 1L)
  }

  observer <- new.env(parent = parent.env(globalenv()))
  observer$evaluate <- function(i) withVisible(eval(statements[[i]], globalenv()))
  tell_observer <- function(event, ...) {
    if (!is.null(observer[[event]])) unnoticed(observer[[event]](...))
  }

  run_statement <- function(i) {
    withCallingHandlers(
      {
        result <- observer$evaluate(i)
        # Printing can draw, as a ggplot's jitter does. The script's own print methods count.
        if (result$visible) eval(quote(base::print(x)), list(x = result$value), globalenv())
        result$value
      },
      warning = function(condition) {
        if (!is_paused()) warned <<- union(warned, conditionMessage(condition))
      }
    )
  }

  reg.finalizer(environment(), write_recording, onexit = TRUE) # The script may call quit().
  options(keep.source = TRUE, device = function(...) grDevices::pdf(NULL))
  statements <- tryCatch(parse(text = text, srcfile = script, encoding = "UTF-8"), error = function(e) {
    where <- regmatches(conditionMessage(e), regexec(":([0-9]+):[0-9]+: ([^\n]*)", conditionMessage(e)))[[1L]]
    if (length(where)) fail(as.integer(where[2L]), where[3L]) else fail(0L, conditionMessage(e))
  })
  if (!is.null(job$observer)) {
    list2env(list(folder = job$observer_folder, text = text, statements = statements), observer)
    sys.source(job$observer, observer)
  }
  # The script's command line is that of `Rscript script.R`.
  command_line <- c(commandArgs()[1L], paste0("--file=", job$name))
  unlockBinding("commandArgs", baseenv())
  assign("commandArgs", function(trailingOnly = FALSE) command_line[!trailingOnly], baseenv())
  if (grepl("[.][rq]md$", job$name, ignore.case = TRUE)) {
    document <- readLines(job$name, encoding = "UTF-8", warn = FALSE)
    if (any(startsWith(document, "params:"))) {
      assign("params", lapply(knitr::knit_params(document), `[[`, "value"), globalenv())
    }
  }
  watch_packages()
  # Unlike a handler, this hears only of the errors that really stop the script.
  options(error = function() {
    failure <<- list(line = current_line(), message = trimws(geterrmessage()))
    quit(status = 1L)
  }, showErrorCalls = FALSE)
  for (i in seq_along(statements)) {
    statement_line <- attr(statements, "srcref")[[i]][[1L]]
    tell_observer("before_statement", i)
    value <- run_statement(i)
    note_draws(statement_line)
    note_variables(statements[[i]])
    tell_observer("after_statement", i, value)
  }
  tell_observer("finish")
  write_recording()
})
