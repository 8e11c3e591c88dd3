# Whole train() runs of rf, parRF and ranger.

random_search <- list(method = "cv", number = 3, search = "random")
labels_only <- list(method = "boot", number = 3, classProbs = FALSE)

list(
  rf_sonar = train_run("sonar", "rf", ntree = 30),
  rf_tied_votes = train_run("glass", "rf", ntree = 4, control = labels_only),
  rf_boston = train_run("boston", "rf", ntree = 20, nodesize = 3, control = random_search, tuneLength = 5),
  rf_factors = train_run("mixed_multiclass", "rf", ntree = 10, importance = TRUE, tuneLength = 1),
  # Without the ordered factor, whose contrasts vary with the processor and are compared live.
  rf_dummies = train_run("mixed_regression", "rf", ntree = 10, formula = "y ~ . - size", maxnodes = 9),
  rf_balanced = train_run("pima", "rf", ntree = 20, sampsize = c(20, 20), cutoff = c(0.6, 0.4)),
  par_pima = train_run("pima", "parRF", ntree = 20),
  par_factors = train_run("mixed_binary", "parRF", ntree = 10, control = labels_only, seed = 2),
  par_iris = train_run("iris", "parRF", ntree = 10, control = random_search),
  par_glass = train_run("glass", "parRF", ntree = 6, importance = TRUE),
  par_cars = train_run("cars", "parRF", tuneLength = 2),
  par_servo = train_run("servo", "parRF", ntree = 15),
  ranger_pima = train_run("pima", "ranger", num.trees = 10, weighted = TRUE, num.threads = 1),
  ranger_iris = train_run("iris", "ranger", num.trees = 10, control = c(labels_only, search = "random"), tuneLength = 5),
  ranger_cars = train_run("cars", "ranger", num.trees = 10, control = random_search, tuneLength = 8),
  ranger_servo = train_run("servo", "ranger", num.trees = 10, importance = "permutation"),
  ranger_sonar = train_run("sonar", "ranger", num.trees = 10, tuneLength = 2, seed = 2),
  ranger_tied_votes = train_run("glass", "ranger", num.trees = 4, control = labels_only),
  ranger_binary_factors = train_run("mixed_binary", "ranger", num.trees = 6, control = labels_only),
  ranger_class_factors = train_run("mixed_multiclass", "ranger", num.trees = 10, tuneLength = 2),
  ranger_dummies = train_run("mixed_regression", "ranger", num.trees = 10, formula = "y ~ . - size")
)
