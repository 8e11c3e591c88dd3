# Whole train() runs under every resampling scheme, selection rule, summary and kind of sampling.
tree <- function(data, ..., seed = 2, tuneLength = 4, metric = NULL) {
  arguments <- list(data, "rpart", seed = seed, tuneLength = tuneLength, control = list(...))
  arguments$metric <- metric
  do.call(train_run, arguments)
}
boosted <- function(data, ..., trees = 20, weighted = FALSE) {
  grid <- data.frame(n.trees = trees, interaction.depth = 2, shrinkage = 0.1, n.minobsinnode = 3)
  train_run(data, "gbm", tuneGrid = grid, verbose = FALSE, weighted = weighted, control = list(...))
}
list(
  boot = tree("pima", method = "boot", number = 4),
  cv = tree("boston", method = "cv", number = 10),
  repeatedcv = tree("iris", method = "repeatedcv", number = 3, repeats = 2),
  LOOCV = train_run("cars", "lm", formula = "y ~ wt + hp", control = list(method = "LOOCV")),
  LOOCV_tuned = tree("iris", method = "LOOCV", tuneLength = 2),
  LGOCV = tree("boston", method = "LGOCV", number = 3, p = 0.6),
  timeslice = tree("boston", method = "timeslice", initialWindow = 120, horizon = 20, skip = 19),
  growing = boosted(
    "boston",
    method = "timeslice", initialWindow = 150, horizon = 10, skip = 14, fixedWindow = FALSE
  ),
  none = boosted("boston", method = "none"),
  none_classes = boosted("pima", method = "none"),
  none_weighted = boosted("iris", method = "none", weighted = TRUE),
  none_labels = boosted("pima", method = "none", classProbs = FALSE),
  index = boosted("pima", index = list(a = 1:100, b = 41:150)),
  index_out = boosted(
    "pima",
    index = list(a = 1:100, b = 41:150), indexOut = list(a = 111:140, b = 1:30)
  ),
  seeds = boosted("pima", method = "cv", number = 3, seeds = list(5:6, 7:8, 9:10, 11)),
  down = boosted("pima", method = "cv", number = 3, sampling = "down", trees = c(10, 20)),
  up = boosted("mixed_multiclass", method = "cv", number = 3, sampling = "up"),
  weighted = boosted("boston", method = "cv", number = 3, weighted = TRUE),
  oneSE = tree("boston", method = "cv", number = 5, selectionFunction = "oneSE", tuneLength = 8),
  tolerance = tree("sonar", method = "cv", number = 5, selectionFunction = "tolerance"),
  random = tree("boston", method = "cv", number = 3, search = "random"),
  two_class = tree("pima", method = "cv", number = 3, summaryFunction = "twoClassSummary"),
  multiclass = tree(
    "iris",
    method = "cv", number = 3, summaryFunction = "multiClassSummary", metric = "Kappa"
  ),
  log_loss = tree("pima", method = "cv", number = 3, summaryFunction = "mnLogLoss", metric = "logLoss"),
  precision = tree("pima", method = "cv", number = 3, summaryFunction = "prSummary", metric = "F")
)
