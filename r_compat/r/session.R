# Calls a function and reports its value or error, and its warnings. Nothing is printed.
guarded_call <- function(fun, arguments, argument_names) {
  # The call names its arguments instead of holding them: models keep their call, and would
  # otherwise carry a copy of the data in it.
  frame <- new.env(parent = globalenv())
  symbols <- sprintf("argument%d", seq_along(arguments))
  list2env(stats::setNames(arguments, symbols), frame)
  invocation <- as.call(c(list(fun), stats::setNames(lapply(symbols, as.name), argument_names)))

  warnings <- character()
  keep_warning <- function(condition) {
    warnings <<- union(warnings, trimws(conditionMessage(condition)))
    tryInvokeRestart("muffleWarning")
  }
  silence <- file(nullfile(), "w")
  sink(silence)
  old <- options(try.outFile = silence)
  on.exit({
    options(old)
    sink()
    close(silence)
  })
  outcome <- tryCatch(
    list(
      value = withCallingHandlers(
        eval(invocation, frame),
        warning = keep_warning,
        message = function(condition) tryInvokeRestart("muffleMessage")
      ),
      error = character()
    ),
    error = function(condition) list(value = NULL, error = trimws(conditionMessage(condition)))
  )
  c(outcome, list(warnings = warnings))
}
