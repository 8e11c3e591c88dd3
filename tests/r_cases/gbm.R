# Direct fits, on a bootstrap sample so that rows repeat and some factor levels go unused.
direct <- function(data, ..., size = NULL, weights = NULL, distribution = NULL, change = identity) {
  frame <- change(case_data(data))
  set.seed(3)
  rows <- sample(nrow(frame), if (is.null(size)) nrow(frame) else size, replace = TRUE)
  if (!is.null(weights)) weights <- rep_len(weights, length(rows))
  y <- frame$y[rows]
  if (is.null(distribution)) {
    distribution <- c("gaussian", "", "bernoulli", "multinomial")[min(nlevels(y), 3) + 1]
  }
  if (distribution %in% c("bernoulli", "adaboost")) y <- as.numeric(y == levels(y)[1])
  arguments <- modifyList(list(n.trees = 60, shrinkage = 0.1, distribution = distribution), list(...))
  set.seed(4)
  model <- do.call(gbm::gbm.fit, c(
    list(predictors(frame)[rows, ], y, w = weights, verbose = FALSE), arguments
  ))
  next_draw <- runif(1)
  new_rows <- predictors(frame)[seq(1, nrow(frame), 4), ]
  list(
    data = data, changed = if (!identical(change, identity)) frame, rows = rows, weights = weights,
    arguments = arguments, next_draw = next_draw,
    early_scores = c(predict(model, new_rows, 7)),
    scores = c(predict(model, new_rows, arguments$n.trees)),
    responses = c(predict(model, new_rows, arguments$n.trees, type = "response")),
    influence = unname(gbm::relative.influence(model, arguments$n.trees))
  )
}

# Midpoints between neighbouring doubles round onto one of them.
with_adjacent_doubles <- function(frame) {
  frame$smooth <- 1 + rank(frame$y, ties.method = "first") %/% 20 * 2^-52
  frame
}
with_offset <- function(frame) transform(frame, y = y + 1e9 * (seq_along(y) %% 50 == 0))

user_grid <- expand.grid(
  n.trees = c(20, 40, 10), interaction.depth = c(10, 2), shrinkage = c(0.1, 0.05),
  n.minobsinnode = c(10, 5)
)
run <- function(data, ...) train_run(data, "gbm", verbose = FALSE, ...)

list(
  direct = list(
    sonar = direct("sonar", interaction.depth = 3),
    sonar_stumps = direct("sonar", bag.fraction = 1),
    iris = direct("iris", interaction.depth = 3),
    glass = direct("glass", interaction.depth = 2, n.minobsinnode = 3),
    boston = direct("boston", interaction.depth = 12, n.minobsinnode = 2, bag.fraction = 0.77),
    servo = direct("servo", interaction.depth = 4, n.minobsinnode = 1),
    missing_regression = direct("holes_regression", interaction.depth = 7, n.minobsinnode = 2),
    missing_binary = direct("holes_binary", interaction.depth = 7, n.minobsinnode = 3),
    missing_multiclass = direct("holes_multiclass", interaction.depth = 3, n.minobsinnode = 5),
    weighted_regression = direct("holes_regression", interaction.depth = 3, weights = c(0.3, 1.7, 4)),
    weighted_binary = direct("mixed_binary", interaction.depth = 2, weights = 1:3),
    zero_weights = direct("mixed_multiclass", interaction.depth = 2, weights = 0:3),
    unused_levels = direct("mixed_regression", size = 16, interaction.depth = 2, n.minobsinnode = 2),
    two_class_multinomial = direct("pima", interaction.depth = 2, distribution = "multinomial"),
    adaboost = direct("holes_binary", interaction.depth = 3, distribution = "adaboost", weights = 1:3),
    outliers = direct("boston", interaction.depth = 5, change = with_offset),
    adjacent_doubles = direct("mixed_binary",
      interaction.depth = 3, n.minobsinnode = 2, weights = 1:3, change = with_adjacent_doubles
    )
  ),
  runs = list(
    default_grid = run("sonar", metric = "ROC", control = list(
      method = "boot", number = 3, summaryFunction = "twoClassSummary"
    )),
    user_grid = run("pima", tuneGrid = user_grid, seed = 2),
    random_search = run("boston",
      tuneLength = 2, control = list(method = "cv", number = 3, search = "random")
    ),
    adaboost = run("pima", tuneLength = 2, distribution = "adaboost"),
    multiclass = run("iris", tuneLength = 2),
    factors_and_missing = run("holes_multiclass", tuneLength = 2, bag.fraction = 0.8),
    weighted_formula = run("mixed_regression",
      tuneLength = 2, formula = "y ~ . - size", weighted = TRUE, distribution = "gaussian",
      keep.data = FALSE
    ),
    weighted_binary = run("holes_binary", tuneLength = 2, weighted = TRUE)
  )
)
