# xgbTree: direct xgboost calls, and whole train() runs of the repaired method.
source(file.path(case_folder, "_xgbtree.R"), local = TRUE)

train <- function(..., method) caret::train(..., method = repaired)

user_grid <- expand.grid(
  nrounds = c(12, 5), max_depth = c(10, 2), eta = c(0.3, 0.1), gamma = 0.1,
  colsample_bytree = 0.7, min_child_weight = 2, subsample = c(0.9, 0.6)
)
one_fit <- user_grid[1:2, ]

direct <- function(data, objective, ...) {
  parts <- case_split(data)
  numbers <- function(frame) as.matrix(Filter(is.numeric, predictors(frame)))
  y <- parts$train$y
  label <- if (!is.factor(y)) y else if (nlevels(y) == 2) y == levels(y)[1] else as.integer(y) - 1
  weights <- rep_len(1:3, length(y))
  rows <- xgboost::xgb.DMatrix(numbers(parts$train), as.numeric(label), weight = weights, nthread = 1)
  settings <- list(max_depth = 3, subsample = 0.7, colsample_bytree = 0.8, nthread = 1)
  set.seed(5)
  booster <- xgboost::xgb.train(c(settings, objective = objective, list(...)), rows, nrounds = 20)
  list(
    next_draw = runif(1),
    outputs = unname(predict(booster, numbers(parts$test))),
    importance = as.data.frame(xgboost::xgb.importance(model = booster))[c("Feature", "Gain")]
  )
}

list(
  direct = list(
    holes_regression = direct("holes_regression", "reg:squarederror"),
    holes_binary = direct("holes_binary", "binary:logistic"),
    holes_multiclass = direct("holes_multiclass", "multi:softprob", num_class = 3)
  ),
  runs = list(
    default_grid = train_run("pima", "xgbTree", tuneLength = 2),
    user_grid = train_run("sonar", "xgbTree", tuneGrid = user_grid, seed = 2),
    random_search = train_run("cars", "xgbTree",
      tuneLength = 2, control = list(method = "cv", number = 3, search = "random")
    ),
    weighted_formula = train_run("mixed_regression", "xgbTree",
      tuneGrid = one_fit, formula = "y ~ .", weighted = TRUE
    ),
    multiclass = train_run("iris", "xgbTree", tuneGrid = user_grid[1:4, ]),
    penalties = train_run("glass", "xgbTree",
      tuneGrid = one_fit, lambda = 3, alpha = 0.2, max_delta_step = 0.5, max_bin = 16,
      colsample_bylevel = 0.8, colsample_bynode = 0.9
    ),
    exact_method = train_run("mixed_binary", "xgbTree",
      tuneGrid = one_fit, formula = "y ~ .", tree_method = "exact", base_score = 0.5,
      scale_pos_weight = 2
    )
  )
)
