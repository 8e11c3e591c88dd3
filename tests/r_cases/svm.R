# Direct calls of kernlab. `settings` are the Python estimator's arguments for the same model.

svm_fit <- function(data, ..., constant = FALSE) {
  settings <- list(...)
  parts <- lapply(case_split(data), function(part) if (constant) cbind(part, same = 1) else part)
  x <- lapply(parts, function(part) as.matrix(predictors(part)))
  given <- settings
  names(given) <- sub("_", ".", names(given))
  of_kernel <- names(given) %in% c("sigma", "degree", "scale", "offset")
  kpar <- if (any(of_kernel) || !is.null(given$kernel)) given[of_kernel] else "automatic"
  given <- lapply(given[!of_kernel], unlist)
  set.seed(1)
  model <- do.call(kernlab::ksvm, c(list(x$train, parts$train$y, kpar = kpar), given))
  list(
    data = data, constant = constant, settings = settings, next_draw = runif(1),
    predicted = drop(kernlab::predict(model, x$test)),
    probabilities = if (isTRUE(settings$prob_model)) kernlab::predict(model, x$test, "prob"),
    within_pairs = if (isTRUE(settings$prob_model) && nlevels(parts$train$y) > 3) {
      decisions <- kernlab::predict(model, x$test, "decision")
      sigmoids <- sapply(model@prob.model, unlist)
      t(plogis(t(decisions) * sigmoids["A", ] + sigmoids["B", ]))
    }
  )
}

list(
  radial = svm_fit("sonar", prob_model = TRUE),
  linear = svm_fit("pima", kernel = "vanilladot", C = 2, prob_model = TRUE),
  polynomial = svm_fit("iris", kernel = "polydot", degree = 3, scale = 0.1, offset = 2, prob_model = TRUE),
  class_weights = svm_fit("pima", sigma = 0.1, class_weights = list(Yes = 3, No = 0.5), prob_model = TRUE),
  unscaled = svm_fit("iris", scaled = FALSE, tol = 0.01, shrinking = FALSE, prob_model = TRUE),
  constant_column = svm_fit("iris", prob_model = TRUE, constant = TRUE),
  four_classes = svm_fit("vehicle", sigma = 0.05, prob_model = TRUE),
  six_classes = svm_fit("glass", kernel = "vanilladot", prob_model = TRUE),
  votes = svm_fit("glass", sigma = 0.2, C = 4),
  weighted_votes = svm_fit("iris", sigma = 0.2, class_weights = list(setosa = 1, versicolor = 9, virginica = 0.3)),
  regression = svm_fit("boston", C = 4),
  linear_regression = svm_fit("cars", kernel = "vanilladot", epsilon = 0.3),
  unscaled_regression = svm_fit("cars", kernel = "vanilladot", scaled = FALSE),
  costly = svm_fit("pima", kernel = "vanilladot", C = 300, prob_model = TRUE),
  partly_scaled = svm_fit("cars", sigma = 0.05, scaled = rep(c(TRUE, FALSE), c(6, 4))),
  regression_with_constant = svm_fit("cars", constant = TRUE)
)
