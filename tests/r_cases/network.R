# Direct calls of nnet and of caret's wrappers, under the names of the Python estimators.

library(caret)

network_fit <- function(estimator, data, ..., weighted = FALSE) {
  parts <- case_split(data)
  train <- parts$train
  settings <- list(...)
  given <- c(settings, trace = FALSE, if (weighted) list(weights = rep_len(c(1, 0.3, 3), nrow(train))))
  names(given)[names(given) == "max_n_wts"] <- "MaxNWts"
  kind <- sub("Classifier|Regressor", "", estimator)
  by_formula <- kind %in% c("NNet", "Multinom")
  fit <- switch(kind, NNet = nnet::nnet, Multinom = nnet::multinom, AvNNet = avNNet, PCANNet = pcaNNet)
  set.seed(1)
  model <- do.call(fit, c(if (by_formula) list(y ~ ., train) else list(predictors(train), train$y), given))
  next_draw <- runif(1)
  type <- if (kind == "Multinom") "probs" else if (!by_formula && is.factor(train$y)) "prob" else "raw"
  list(
    estimator = estimator, data = data, settings = settings, weights = given[["weights"]],
    next_draw = next_draw,
    predicted = drop(as.matrix(predict(model, predictors(parts$test), type = type))),
    loss = model$value,
    # nnet calls a fit without iterations converged.
    converged = if (by_formula) model$convergence == 0 && !isTRUE(settings$maxit == 0),
    importance = if (by_formula && !isTRUE(settings$size == 0)) {
      as.matrix(getModelInfo(tolower(kind), regex = FALSE)[[1]]$varImp(model))[, 1]
    }
  )
}

list(
  unconverged = network_fit("NNetClassifier", "sonar", size = 5, decay = 0.1),
  perfect_fit = network_fit("NNetClassifier", "sonar", size = 7, abstol = 0.01, maxit = 500),
  converged = network_fit("NNetClassifier", "iris", size = 2, decay = 0.1, maxit = 1000),
  untrained = network_fit("NNetClassifier", "iris", size = 2, maxit = 0),
  many_weights = network_fit("NNetClassifier", "sonar", size = 17, maxit = 5, max_n_wts = 1100),
  skip_layer = network_fit("NNetClassifier", "glass", size = 3, skip = TRUE, rang = 0.1, weighted = TRUE),
  linear_output = network_fit("NNetRegressor", "boston", size = 4, decay = 0.01, linout = TRUE, weighted = TRUE),
  no_hidden_units = network_fit("NNetRegressor", "cars", size = 0, skip = TRUE, linout = TRUE, reltol = 1e-4),
  logistic_output = network_fit("NNetRegressor", "cars", size = 1, decay = 0.1),
  averaged = network_fit("AvNNetClassifier", "iris", size = 3, decay = 0.01, weighted = TRUE),
  averaged_softmax = network_fit("AvNNetClassifier", "glass", size = 2, softmax = TRUE, repeats = 2, seeds = c(4, 9)),
  averaged_entropy = network_fit("AvNNetClassifier", "pima", size = 2, entropy = TRUE, repeats = 2),
  bagged = network_fit("AvNNetRegressor", "cars", size = 2, decay = 0.1, linout = TRUE, bag = TRUE, repeats = 3),
  components = network_fit("PCANNetClassifier", "sonar", size = 2, decay = 0.5, thresh = 0.8, maxit = 1000),
  two_components = network_fit("PCANNetClassifier", "iris", size = 2, decay = 0.1, thresh = 0.1, maxit = 1000),
  component_regression = network_fit("PCANNetRegressor", "cars", size = 1, decay = 1, linout = TRUE, maxit = 1000),
  multinom_binary = network_fit("MultinomClassifier", "sonar"),
  multinom = network_fit("MultinomClassifier", "glass", decay = 0.01, weighted = TRUE)
)
