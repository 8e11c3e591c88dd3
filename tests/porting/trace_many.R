# Traces many scripts with the packages loaded once, since loading is most of a small script's time.
# Arguments: trace.R, a folder that holds functions.json, and the scripts. Each trace goes into a
# subfolder with its script's name.
local({
  arguments <- normalizePath(commandArgs(TRUE))
  words <- unlist(strsplit(unlist(lapply(arguments[-(1:2)], readLines)), "\\W+"))
  slow <- c("caret", "caretEnsemble", "glmnet", "readr", "SuperLearner", "ranger", "dplyr")
  for (name in c("jsonlite", intersect(slow, words))) suppressMessages(loadNamespace(name))
  trace_script <- function(script) {
    observer <- new.env(parent = parent.env(globalenv()))
    observer$folder <- file.path(arguments[2], sub("[.]R$", "", basename(script)))
    dir.create(observer$folder, showWarnings = FALSE)
    file.copy(file.path(arguments[2], "functions.json"), observer$folder, overwrite = TRUE)
    observer$text <- readLines(script)
    observer$statements <- parse(text = observer$text, keep.source = TRUE)
    sys.source(arguments[1], observer, keep.source = TRUE)
    setwd(dirname(script))
    options(device = function(...) pdf(NULL))
    sink(nullfile())
    for (i in seq_along(observer$statements)) {
      observer$before_statement(i)
      result <- suppressMessages(observer$evaluate(i))
      if (result$visible) print(result$value)
    }
    observer$finish()
    "traced"
  }
  for (script in arguments[-(1:2)]) {
    job <- parallel::mcparallel(trace_script(script), mc.set.seed = FALSE)
    cat(basename(script), parallel::mccollect(job)[[1]], "\n")
  }
})
