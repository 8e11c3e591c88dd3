# ranger called directly. With `weighted`, rows weigh 0, 1, 8, 0, 1, 8, ...

forest <- function(data, ..., num.trees = 10, weighted = FALSE, without_level = FALSE) {
  parts <- case_split(data)
  if (without_level) parts$train <- parts$train[parts$train$shop != "c", ]
  weights <- if (weighted) rep_len(c(0, 1, 8), nrow(parts$train))
  set.seed(1)
  model <- ranger::ranger(y ~ ., parts$train, num.trees, num.threads = 1, case.weights = weights, ...)
  in_level_order <- function(x) if (is.matrix(x)) x[, levels(parts$train$y)] else x
  list(
    data = data, weighted = weighted, without_level = without_level,
    arguments = list(num.trees = num.trees, ...),
    n_nodes = lengths(model$forest$split.varIDs),
    predicted = in_level_order(predict(model, parts$test, num.threads = 1)$predictions),
    next_draw = runif(1),
    out_of_bag = head(in_level_order(model$predictions), 40),
    error = model$prediction.error,
    importance = unname(model$variable.importance)
  )
}

by_subsets <- function(...) forest(..., respect.unordered.factors = "partition")
by_order <- function(...) forest(..., respect.unordered.factors = "order")
extra <- function(...) forest(..., splitrule = "extratrees")

list(
  shares = forest("pima", probability = TRUE, importance = "permutation"),
  tied_votes = forest("glass", num.trees = 4, min.node.size = 8, importance = "impurity"),
  two_tied_votes = forest("pima", num.trees = 2, min.node.size = 6, importance = "permutation"),
  few_candidates = forest("sonar", mtry = 3, seed = 2000000000),
  class_weights = forest("pima", class.weights = c(0.1, 0.3), max.depth = 3, importance = "impurity"),
  many_class_weights = forest("vehicle", class.weights = c(0.1, 0.3, 0.7, 0.2), min.node.size = 9),
  buckets = forest("pima", min.bucket = 5, probability = TRUE, importance = "impurity"),
  class_buckets = forest("mixed_multiclass", min.bucket = 4, importance = "impurity"),
  variance = forest("boston", mtry = 6, importance = "impurity"),
  variance_buckets = forest("mixed_regression", min.bucket = 4, min.node.size = 1),
  weighted = forest("boston", weighted = TRUE, importance = "permutation", scale.permutation.importance = TRUE),
  weighted_subsamples = forest("mixed_regression", weighted = TRUE, replace = FALSE, sample.fraction = 0.4),
  subsamples = forest("cars", replace = FALSE, importance = "permutation"),
  odd_subsamples = forest("iris", replace = FALSE, sample.fraction = 0.3, importance = "permutation"),
  random_cuts = extra("sonar", probability = TRUE, min.node.size = 1),
  random_buckets = extra("mixed_binary", min.bucket = 3, class.weights = c(1, 2), importance = "impurity"),
  random_subsets = extra("mixed_multiclass", num.random.splits = 3, importance = "permutation"),
  random_means = extra("servo", importance = "impurity"),
  unused_level = extra("mixed_regression", without_level = TRUE, num.random.splits = 2),
  subsets_of_means = by_subsets("servo", min.bucket = 2, importance = "impurity"),
  subsets_of_classes = by_subsets("mixed_multiclass", without_level = TRUE, num.trees = 4),
  subsets_of_shares = by_subsets("mixed_binary", probability = TRUE, num.trees = 4),
  ordered_means = by_order("mixed_regression", without_level = TRUE),
  ordered_pair = by_order("mixed_binary", splitrule = "extratrees"),
  ordered_shares = by_order("mixed_multiclass", probability = TRUE),
  maxstat = forest("boston", splitrule = "maxstat", importance = "impurity"),
  strict_maxstat = forest("mixed_regression", splitrule = "maxstat", alpha = 0.1, min.bucket = 9, min.node.size = 1)
)
