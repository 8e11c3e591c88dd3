# randomForest called directly, and the spread of ranger's results between seeds.

random_forest <- function(data, ..., seed = 1) {
  parts <- case_split(data)
  new_rows <- predictors(parts$test)
  set.seed(seed)
  model <- randomForest::randomForest(predictors(parts$train), parts$train$y, ...)
  list(
    data = data, seed = seed, arguments = list(...),
    predicted = predict(model, new_rows),
    next_draw = runif(1),
    probabilities = if (is.factor(parts$train$y)) predict(model, new_rows, "prob"),
    out_of_bag = model$predicted,
    importance = model$importance,
    var_imp = caret::varImp(model)
  )
}

# `spread` holds each seed's root mean squared distance from the mean of the other seeds.
between_seeds <- function(values) {
  values <- sapply(values, c)
  others <- (rowSums(values) - values) / (ncol(values) - 1)
  list(mean = signif(rowMeans(values), 6), spread = sqrt(colMeans((values - others)^2)))
}

ranger_seeds <- function(data, ..., weighted = FALSE) {
  parts <- case_split(data)
  weights <- if (weighted) rep_len(c(0, 1, 8), nrow(parts$train))
  models <- lapply(1:12, function(seed) {
    set.seed(seed) # Small values of ranger's own seed would share trees.
    ranger::ranger(y ~ ., parts$train, 150, num.threads = 1, case.weights = weights, ...)
  })
  predictions <- lapply(models, function(model) {
    votes <- model$treetype == "Classification"
    made <- predict(model, parts$test, predict.all = votes, num.threads = 1)$predictions
    if (votes) sapply(seq_len(nlevels(parts$train$y)), function(k) rowMeans(made == k)) else made
  })
  importances <- lapply(models, `[[`, "variable.importance")
  list(
    data = data, weighted = weighted, arguments = list(...),
    predictions = between_seeds(predictions),
    importance = if (length(importances[[1]])) between_seeds(importances)
  )
}

list(
  random_forest = list(
    sonar = random_forest("sonar", ntree = 40, mtry = 45),
    pima_priors = random_forest("pima", ntree = 20, classwt = c(1, 3), importance = TRUE),
    iris_even_votes = random_forest("iris", ntree = 2, mtry = 1, seed = 3),
    glass_subsamples = random_forest("glass", ntree = 20, mtry = 8, replace = FALSE, importance = TRUE),
    vehicle_limits = random_forest("vehicle", ntree = 20, mtry = 18, nodesize = 4, maxnodes = 12),
    factors_binary = random_forest("mixed_binary", ntree = 20, mtry = 6, cutoff = c(0.3, 0.7)),
    factors_multiclass = random_forest("mixed_multiclass", ntree = 8, sampsize = c(20, 25, 15)),
    boston = random_forest("boston", ntree = 20, importance = TRUE, nPerm = 2),
    cars = random_forest("cars", ntree = 50, nodesize = 1, sampsize = 20, replace = FALSE),
    servo = random_forest("servo", ntree = 30, mtry = 3, nodesize = 2),
    factors_regression = random_forest("mixed_regression", ntree = 20, maxnodes = 25)
  ),
  ranger = list(
    shares = ranger_seeds("pima", probability = TRUE, importance = "permutation"),
    votes = ranger_seeds("glass", min.node.size = 8, importance = "impurity"),
    random_cuts = ranger_seeds("sonar", splitrule = "extratrees", probability = TRUE, min.node.size = 1),
    random_subsets = ranger_seeds("mixed_multiclass", splitrule = "extratrees", num.random.splits = 3),
    class_weights = ranger_seeds("pima", class.weights = c(1, 5), max.depth = 3, importance = "permutation"),
    ordered_shares = ranger_seeds("mixed_multiclass", respect.unordered.factors = "order"),
    variance = ranger_seeds("boston", mtry = 6, importance = "impurity"),
    weighted = ranger_seeds("boston", weighted = TRUE, importance = "permutation"),
    subsamples = ranger_seeds("mixed_regression", weighted = TRUE, replace = FALSE, sample.fraction = 0.4),
    ordered_means = ranger_seeds("servo", respect.unordered.factors = "order", min.bucket = 4),
    random_means = ranger_seeds("servo", splitrule = "extratrees", importance = "impurity"),
    maxstat = ranger_seeds("boston", splitrule = "maxstat", importance = "impurity"),
    strict_maxstat = ranger_seeds("mixed_regression", splitrule = "maxstat", alpha = 0.1, minprop = 0.25)
  )
)
