# Calls a function and reports its value, error or interruption, and its warnings. Nothing is printed.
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
      error = character(),
      interrupted = FALSE
    ),
    error = function(condition) {
      list(value = NULL, error = trimws(conditionMessage(condition)), interrupted = FALSE)
    },
    interrupt = function(condition) list(value = NULL, error = character(), interrupted = TRUE)
  )
  c(outcome, list(warnings = warnings))
}

# Evaluates `code`, then puts the user's generator back as it was: state, kinds, or never used.
keeping_stream <- function(code) {
  saved <- globalenv()$.Random.seed
  kinds <- RNGkind()
  on.exit({
    suppressWarnings(do.call(RNGkind, as.list(kinds)))
    if (is.null(saved)) {
      rm(".Random.seed", envir = globalenv())
    } else {
      assign(".Random.seed", saved, envir = globalenv())
    }
  })
  code
}

# Calls `fun` with R's generator in the given state, and reports the state that it leaves.
call_in_stream <- function(state, fun, ...) {
  keeping_stream({
    assign(".Random.seed", state, envir = globalenv())
    list(value = fun(...), state = globalenv()$.Random.seed)
  })
}

call_keeping_stream <- function(fun, ...) keeping_stream(fun(...))
