# Whole train() runs under the corrected bootstraps, "oob" and predictionBounds.
corrected <- function(data, method, scheme, ..., control = list()) {
  train_run(data, method, ..., seed = 5, control = c(list(method = scheme, number = 3), control))
}
bagged <- function(data, method, ...) {
  control <- list(method = "oob", savePredictions = "none", classProbs = FALSE)
  train_run(data, method, ..., seed = 6, control = control)
}
bounded <- function(bounds) {
  control <- list(method = "cv", number = 2, predictionBounds = bounds)
  train_run("cars", "lm", formula = "y ~ .^2", control = control)
}
two_class <- list(summaryFunction = "twoClassSummary")
suppressWarnings(list(
  boot632 = corrected("servo", "rpart", "boot632", tuneLength = 4),
  boot632_ties = corrected("pima", "knn", "boot632", tuneGrid = data.frame(k = c(2, 4)), control = two_class),
  boot632_seeds = corrected("cars", "rf", "boot632", ntree = 5, tuneLength = 1, control = list(seeds = list(1, 2, 3, 4, 5))),
  optimism = corrected("cars", "rpart", "optimism_boot", weighted = TRUE),
  optimism_ties = corrected("pima", "knn", "optimism_boot", tuneGrid = data.frame(k = c(2, 4))),
  optimism_labels = corrected("pima", "knn", "optimism_boot", tuneGrid = data.frame(k = 2), control = list(classProbs = FALSE)),
  optimism_down = corrected("pima", "treebag", "optimism_boot", nbagg = 4, control = c(two_class, sampling = "down")),
  oob_rf = bagged("glass", "rf", ntree = 6),
  oob_rf_regression = bagged("servo", "rf", ntree = 5, metric = "Rsquared"),
  oob_rf_scaled = bagged("pima", "rf", ntree = 8, preProcess = "range", metric = "Kappa"),
  oob_ranger = bagged("pima", "ranger", num.trees = 6, tuneLength = 2),
  oob_ranger_regression = bagged("cars", "ranger", num.trees = 4, tuneLength = 2),
  oob_treebag = bagged("pima", "treebag", nbagg = 5, keepX = TRUE),
  oob_treebag_regression = bagged("servo", "treebag", nbagg = 5, keepX = TRUE),
  bounds_of_outcome = bounded(c(TRUE, TRUE)),
  lower_bound = bounded(c(18, NA))
))
