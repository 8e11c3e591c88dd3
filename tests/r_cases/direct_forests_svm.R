# randomForest, ranger and ksvm called through their formulas, as pe.fit calls them.

called <- function(package, method, data, formula, arguments, read) {
  parts <- case_split(data)
  set.seed(1)
  model <- do.call(getExportedValue(package, method), c(list(as.formula(formula), data = parts$train), arguments))
  own <- read(model, parts$test)
  c(list(method = method, data = data, formula = formula, arguments = arguments, next_draw = runif(1)), own)
}

random_forest <- function(data, ..., formula = "y ~ .") {
  called("randomForest", "randomForest", data, formula, list(ntree = 12, ...), function(model, test) {
    list(
      raw = unname(predict(model, test)), prob = if (is.factor(test$y)) unclass(predict(model, test, "prob")),
      out_of_bag = unname(predict(model)), confusion = model$confusion,
      curve = cbind(model$err.rate, model$mse),
      printed = if (is.factor(test$y)) sprintf("%.2f%%", 100 * model$err.rate[12, 1]) else sprintf("%.2f", 100 * model$rsq[12])
    )
  })
}

ranger <- function(data, ..., formula = "y ~ .") {
  called("ranger", "ranger", data, formula, list(num.trees = 16, ...), function(model, test) {
    made <- predict(model, test)$predictions
    printed <- switch(model$treetype,
      Classification = sprintf("%.2f %%", 100 * model$prediction.error),
      Regression = format(model$r.squared),
      format(model$prediction.error)
    )
    if (is.matrix(made)) {
      list(prob = made[, levels(test$y)], printed = printed)
    } else {
      list(raw = made, out_of_bag = model$predictions, printed = printed)
    }
  })
}

ksvm <- function(data, ..., formula = "y ~ .") {
  called("kernlab", "ksvm", data, formula, list(...), function(model, test) {
    list(
      raw = drop(kernlab::predict(model, test)),
      prob = if (isTRUE(list(...)$prob.model)) kernlab::predict(model, test, "probabilities"),
      decision = if (is.factor(test$y)) kernlab::predict(model, test, "decision"),
      printed = paste("Vectors:", kernlab::nSV(model))
    )
  })
}

list(
  forest_classes = random_forest("mixed_multiclass"),
  forest_importance = random_forest("pima", importance = TRUE, mtry = 4, formula = "y ~ glu + age + bmi + ped"),
  forest_numbers = random_forest("mixed_regression"),
  ranger_votes = ranger("mixed_multiclass"),
  ranger_shares = ranger("mixed_binary", probability = TRUE, splitrule = "extratrees", formula = "y ~ shop + smooth + tied"),
  ranger_numbers = ranger("servo", mtry = 3, seed = 7, probability = FALSE),
  ksvm_factors = ksvm("mixed_binary", prob.model = TRUE),
  ksvm_given_sigma = ksvm("iris", kpar = list(sigma = 0.5), C = 8, type = "C-svc", prob.model = TRUE),
  ksvm_polynomial = ksvm("mixed_regression", kernel = "polydot", kpar = list(degree = 2), formula = "y ~ smooth * colour + size"),
  ksvm_linear = ksvm("cars", kernel = "vanilladot", C = 10)
)
