# One whole train() run, recorded stage by stage. tests/support/train_runs.py replays it.

# `control` holds trainControl's arguments, and `...` train's. Both are kept in the record, so the
# Python side needs no copy of them. With `weighted`, rows weigh 1, 2, 3, 1, 2, 3, ...
train_run <- function(data, method, ..., seed = 1, formula = NULL, weighted = FALSE,
                      control = list(method = "cv", number = 3)) {
  parts <- case_split(data)
  classes <- is.factor(parts$train$y)
  control <- modifyList(list(classProbs = classes, savePredictions = "final"), control)
  settings <- control
  if (!is.null(control$summaryFunction)) {
    settings$summaryFunction <- getExportedValue("caret", control$summaryFunction)
  }
  input <- if (is.null(formula)) {
    list(x = predictors(parts$train), y = parts$train$y)
  } else {
    list(as.formula(formula), data = parts$train)
  }
  if (weighted) input$weights <- rep_len(1:3, nrow(parts$train))
  library(caret)
  tr_control <- do.call(trainControl, settings)
  set.seed(seed)
  model <- do.call(train, c(input, list(method = method, trControl = tr_control, ...)))
  next_draw <- runif(1)
  new_rows <- predictors(parts$test)
  list(
    call = list(
      data = data, method = method, seed = seed, formula = formula, weighted = weighted,
      control = control, arguments = list(...)
    ),
    results = model$results,
    best_tune = model$bestTune,
    held_out = model$pred[setdiff(names(model$pred), names(model$bestTune))],
    next_draw = next_draw,
    predicted = predict(model, new_rows, na.action = na.pass),
    probabilities = if (control$classProbs) predict(model, new_rows, "prob", na.action = na.pass),
    draw_after_predicting = runif(1)
  )
}
