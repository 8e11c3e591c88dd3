# Whole caretList and caretStack workflows, recorded stage by stage.
library(caret)
library(caretEnsemble)

arguments_of <- list(
  rf = list(ntree = 30), gbm = list(verbose = FALSE, tuneLength = 2), rpart = list(), glm = list()
)

workflow <- function(data, methods, meta, seed, formula = NULL, control = NULL, kind = "Rejection") {
  parts <- case_split(data)
  input <- if (is.null(formula)) {
    list(x = predictors(parts$train), y = parts$train$y)
  } else {
    list(as.formula(formula), data = parts$train)
  }
  specs <- lapply(setNames(nm = methods), function(m) {
    do.call(caretModelSpec, c(method = m, arguments_of[[m]]))
  })
  set.seed(seed, sample.kind = kind)
  if (!is.null(control)) {
    if (control$method == "boot") control$index <- createResample(parts$train$y, control$number)
    input$trControl <- do.call(trainControl, control)
  }
  models <- do.call(caretList, c(input, list(tuneList = specs, trim = FALSE)))
  stack <- do.call(caretStack, c(list(models, method = meta), arguments_of[[meta]]))
  next_draw <- runif(1)
  new_rows <- predictors(parts$test)
  list(
    call = list(
      data = data, methods = I(methods), meta = meta, seed = seed, formula = formula, kind = kind,
      control = control[names(control) != "index"], arguments = arguments_of
    ),
    models = lapply(c(unclass(models), list(meta = stack$ens_model)), function(model) {
      list(
        index = model$control$index, seeds = model$control$seeds,
        results = model$results, best_tune = model$bestTune
      )
    }),
    z = predict(models), new_z = predict(models, new_rows), next_draw = next_draw,
    held_out = predict(stack), predicted = predict(stack, new_rows)
  )
}

boot <- list(method = "boot", number = 3)
list(
  two_classes = workflow("sonar", c("gbm", "rpart", "rf"), "glm", 1, "y ~ ."),
  bootstraps = workflow("pima", c("rpart", "rf", "glm", "gbm"), "glm", 22, control = boot),
  multiclass = workflow("iris", c("rf", "gbm", "rpart"), "rpart", 333, "y ~ ."),
  factor_classes = workflow("mixed_multiclass", c("gbm", "rf", "rpart"), "rf", 4, kind = "Rounding"),
  regression = workflow("boston", c("rpart", "gbm", "rf"), "glm", 5, control = boot),
  # Trees react to the last bits of ordered contrasts, which in R itself vary with the processor.
  ties_and_dummies = workflow("mixed_regression", c("rf", "rpart", "gbm"), "gbm", 6, "y ~ . - size"),
  factors_only = workflow("servo", c("gbm", "rf", "rpart"), "glm", 7),
  missing_values = workflow("holes_binary", c("rpart", "gbm"), "glm", 8),
  own_folds = workflow(
    "pima", c("gbm", "rpart"), "glm", 9,
    control = list(method = "repeatedcv", number = 2, repeats = 2)
  )
)
