# A `train_run` with a few of its rows, for cases that hold many runs. The scores in `results` still
# depend on every held-out row. `assert_brief_run_matches_r` replays it.
brief_run <- function(data, method, ...) {
  model <- NULL
  keep <- function(...) model <<- train(...)
  recorder <- train_run
  environment(recorder) <- list2env(list(train = keep), parent = environment(train_run))
  # The stepwise searches print every step.
  capture.output(run <- suppressWarnings(recorder(data, method, ...)))
  rownames(run$results) <- NULL
  run$results <- run$results[!endsWith(names(run$results), "SD")]
  run$held_out <- NULL
  run$predicted <- unname(head(run$predicted, 5))
  if (!is.null(run$probabilities)) run$probabilities <- unname(as.matrix(head(run$probabilities, 5)))
  if (!is.null(model$modelInfo$varImp)) {
    table <- suppressMessages(varImp(model, scale = FALSE))$importance
    run$importance <- list(names = I(rownames(table)), values = I(table[[1]]))
  }
  run
}

train <- function(...) caret::train(...)
random_search <- list(method = "cv", number = 3, search = "random")
by_log_loss <- list(method = "cv", number = 3, summaryFunction = "mnLogLoss")
within_one_se <- list(method = "cv", number = 3, selectionFunction = "oneSE")

# A method's default grid on three data sets, of which the last has ties and factors.
on_three <- function(method, task, ...) {
  data <- switch(task,
    regression = c("cars", "boston", "mixed_regression"),
    binary = c("pima", "sonar", "mixed_binary"),
    multiclass = c("iris", "glass", "mixed_multiclass")
  )
  runs <- lapply(data, function(name) brief_run(name, method, formula = "y ~ .", ...))
  setNames(runs, paste(method, data))
}
