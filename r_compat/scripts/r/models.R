# Reads the stages out of what a modelling call returned.

PROBED_ROWS <- 200L
CONTROL_SETTINGS <- c("method", "number", "repeats", "search", "sampling", "selectionFunction")

model_record <- function(name, stages, classes = NULL, settings = list()) {
  list(
    name = name, classes = if (is.character(classes)) I(as.vector(classes)),
    settings = Filter(Negate(is.null), lapply(settings, plain_argument)),
    stages = Filter(Negate(is.null), stages)
  )
}

# Each row's mean held-out prediction, for the best candidate.
held_out_table <- function(model) {
  if (is.null(model$pred$rowIndex)) return(NULL)
  pred <- as.data.frame(model$pred)
  if (all(names(model$bestTune) %in% names(pred))) pred <- merge(pred, model$bestTune)
  columns <- if (model$modelType == "Classification") as.vector(model$levels) else "pred"
  if (!all(columns %in% names(pred))) return(NULL)
  by_row <- function(column) as.vector(tapply(pred[[column]], pred$rowIndex, mean))
  plain_table(lapply(stats::setNames(nm = columns), by_row))
}

train_record <- function(model, name = "") {
  control <- model$control
  resampled <- !control$method %in% c("none", "oob")
  settings <- stats::setNames(control[CONTROL_SETTINGS], paste0("trControl$", CONTROL_SETTINGS))
  settings <- c(settings, list(method = model$method, metric = model$metric))
  stages <- list(
    folds = if (resampled) plain_positions(control$index),
    grid = if (nrow(model$results)) plain_value(as.data.frame(model$results)[names(model$bestTune)]),
    `resampled scores` = if (nrow(model$results)) plain_value(model$results),
    `best tune` = plain_value(model$bestTune),
    Z = attempt(held_out_table(model))
  )
  model_record(name, stages, model$levels, settings)
}

# What a direct fit predicts for some of its own rows: numbers or probabilities, as ties are drawn.
fitted_values <- function(fit, rows) {
  predicted <- function(...) stats::predict(fit, rows, ...)
  kind <- intersect(class(fit), c(
    "rpart", "randomForest", "ranger", "gbm", "lda", "qda", "NaiveBayes", "multinom", "nnet", "earth",
    "C5.0", "naiveBayes", "naive_bayes", "classbagg", "regbagg", "knn3", "knnreg", "ksvm", "lm"
  ))
  switch(c(kind, "other")[1L],
    rpart = , nnet = , regbagg = , knn3 = , knnreg = predicted(),
    randomForest = predicted(type = if (fit$type == "regression") "response" else "prob"),
    ranger = if (fit$treetype != "Classification") predicted(),
    # With folds or test rows, both languages stop at the best iteration.
    gbm = suppressMessages(predicted(type = "response")),
    lda = , qda = , NaiveBayes = predicted()$posterior,
    multinom = predicted(type = "probs"),
    earth = , lm = predicted(type = "response"),
    C5.0 = , naive_bayes = , classbagg = predicted(type = "prob"),
    naiveBayes = predicted(type = "raw"),
    ksvm = if (is.numeric(values <- kernlab::predict(fit, rows))) values
  )
}

direct_record <- function(fit, rows) {
  stages <- list(
    coefficients = if (inherits(fit, c("lm", "glmnet"))) attempt(plain_value(stats::coef(fit))),
    `fitted values` = if (!is.null(rows)) {
      attempt(plain_value(fitted_values(fit, utils::head(rows, PROBED_ROWS))))
    }
  )
  model_record("", stages)
}

super_learner_record <- function(fit) {
  nested <- inherits(fit, "CV.SuperLearner")
  model_record("", settings = list(SL.library = fit$libraryNames), list(
    folds = plain_positions(if (nested) fit$folds else fit$validRows),
    Z = if (!nested) plain_value(`colnames<-`(fit$Z, fit$libraryNames)),
    risks = if (!nested) plain_value(fit$cvRisk),
    coefficients = plain_value(fit$coef),
    `fitted values` = plain_value(fit$SL.predict)
  ))
}

penalty_record <- function(fit) {
  model_record("", list(
    penalties = plain_value(fit$lambda), risks = plain_value(unname(fit$cvm)),
    `chosen penalties` = plain_value(c(fit$lambda.min, fit$lambda.1se))
  ))
}

selection_record <- function(fit) {
  model_record("", list(
    folds = plain_positions(fit$control$index),
    `resampled scores` = plain_value(fit$results),
    `chosen variables` = plain_value(fit$optVariables)
  ))
}

model_records <- function(kind, fit, rows) {
  switch(kind,
    train = list(train_record(fit)),
    list = unname(Map(train_record, fit, names(fit))),
    stack = list(train_record(fit$ens_model)),
    fit = list(direct_record(fit, rows)),
    `super learner` = list(super_learner_record(fit)),
    penalty = list(penalty_record(fit)),
    selection = list(selection_record(fit)),
    list()
  )
}

# The result of a call that fits no model.
call_value <- function(kind, name, result) {
  if (name == "initial_split") return(plain_positions(result$in_id))
  if (name == "createFolds" && !is.list(result)) return(plain_value(result))
  if (inherits(result, "confusionMatrix")) return(plain_parts(result[c("overall", "byClass")]))
  if (name == "sample.split") return(plain_value(result))
  switch(kind, partition = plain_positions(result), predict = , transform = plain_value(result))
}
