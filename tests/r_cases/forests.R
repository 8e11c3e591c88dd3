# randomForest called directly.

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
  )
)
