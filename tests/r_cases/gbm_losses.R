# gbm's other losses and train.fraction under train(), glmnet's poisson, and both packages' own calls.
suppressMessages({
  library(gbm)
  library(glmnet)
})

grid <- expand.grid(n.trees = c(10, 30), interaction.depth = 3, shrinkage = 0.1, n.minobsinnode = 4)
boosted <- function(data, ...) train_run(data, "gbm", tuneGrid = grid, verbose = FALSE, ...)
quantile_loss <- function(alpha) list(name = "quantile", alpha = alpha)

# tests/methods/test_other_losses.py makes the same outcomes.
with_y <- function(frame, outcome) {
  frame$y <- switch(outcome,
    given = frame$y,
    counts = pmax(floor(frame$y) - 3, 0),
    events = as.numeric(frame$y == levels(frame$y)[2])
  )
  frame
}

own_gbm <- function(data, ..., outcome = "given", weighted = FALSE) {
  parts <- case_split(data)
  rows <- with_y(parts$train, outcome)
  arguments <- modifyList(list(n.trees = 12), list(...))
  weights <- if (weighted) list(weights = rep_len(c(1, 2, 0.7, 0, 3), nrow(rows)))
  set.seed(2)
  capture.output(fit <- do.call("gbm", c(list(y ~ ., data = rows), arguments, weights)))
  next_draw <- runif(1)
  # Such a tree's value changes between runs of R, so it can be no reference.
  unsplit <- vapply(fit$trees, function(tree) length(tree[[1]]) == 1, NA)
  if (any(unsplit) && fit$distribution$name != "gaussian") stop("A tree found no split in ", data)
  new_rows <- head(parts$test, 6)
  list(
    data = data, outcome = outcome, weighted = weighted, arguments = arguments, next_draw = next_draw,
    train = fit$train.error, test = if (fit$train.fraction < 1) fit$valid.error, cv = fit$cv.error,
    link = unname(drop(predict(fit, new_rows))),
    response = unname(drop(predict(fit, new_rows, n.trees = 7, type = "response"))),
    influence = summary(fit, plotit = FALSE, order = FALSE)$rel.inf,
    printed = I(grep("^(A gradient|The|[0-9]+ iterations)", capture.output(print(fit)), value = TRUE))
  )
}

own_glmnet <- function(data, ..., outcome = "given") {
  parts <- case_split(data)
  rows <- with_y(parts$train, outcome)
  fit <- glmnet(as.matrix(predictors(rows)), rows$y, nlambda = 8, ...)
  new_rows <- as.matrix(head(predictors(parts$test), 3))
  slopes <- coef(fit, s = 0.05)
  list(
    data = data, outcome = outcome, arguments = list(...), df = I(fit$df), lambda = I(fit$lambda),
    coef = if (is.list(slopes)) sapply(slopes, as.vector) else as.vector(slopes),
    links = I(as.vector(predict(fit, new_rows))),
    response = unname(drop(predict(fit, new_rows, s = 0.05, type = "response")))
  )
}

suppressMessages(suppressWarnings(list(
  runs = list(
    laplace = boosted("boston", distribution = "laplace"),
    laplace_weighted = boosted("holes_regression", distribution = "laplace", weighted = TRUE),
    laplace_factors = boosted("servo", distribution = "laplace"),
    quantile = boosted("boston", distribution = quantile_loss(0.9)),
    quantile_holes = boosted("holes_regression", distribution = quantile_loss(0.25)),
    quantile_factors = boosted("servo", distribution = quantile_loss(0.5)),
    poisson = boosted("servo", distribution = "poisson", weighted = TRUE),
    fraction = boosted("holes_regression", train.fraction = 0.6, weighted = TRUE),
    fraction_binary = boosted("mixed_binary", train.fraction = 0.5),
    fraction_multiclass = boosted("iris", train.fraction = 0.7)
  ),
  counts = train_run("servo", "glmnet", formula = "y ~ .", family = "poisson", tuneLength = 2),
  gbm = list(
    guessed = own_gbm("holes_regression"),
    guessed_events = own_gbm("holes_binary", outcome = "events", train.fraction = 0.8),
    guessed_classes = own_gbm("mixed_multiclass", train.fraction = 0.8),
    adaboost = own_gbm("pima", outcome = "events", distribution = "adaboost", weighted = TRUE),
    poisson = own_gbm("holes_regression", outcome = "counts", distribution = "poisson", weighted = TRUE),
    poisson_at_bounds = own_gbm("mixed_regression",
      outcome = "counts", distribution = "poisson", shrinkage = 1, interaction.depth = 5, n.minobsinnode = 2
    ),
    laplace = own_gbm("servo", distribution = "laplace", weighted = TRUE, interaction.depth = 3),
    quantile = own_gbm("boston", distribution = quantile_loss(0.3), train.fraction = 0.7),
    nearly_largest = own_gbm("boston", distribution = quantile_loss(0.96)),
    folds = own_gbm("holes_regression", cv.folds = 3, n.cores = 1, shrinkage = 0.8),
    folds_on_workers = own_gbm("pima", outcome = "events", cv.folds = 3, n.cores = 2, shrinkage = 0.8),
    folds_weighted = own_gbm("boston", cv.folds = 4, n.cores = 1, weighted = TRUE, train.fraction = 0.9),
    folds_stratified = own_gbm("pima", outcome = "events", cv.folds = 3, n.cores = 1, class.stratify.cv = TRUE),
    folds_of_classes = own_gbm("mixed_multiclass", cv.folds = 3, n.cores = 1)
  ),
  glmnet = list(
    path = own_glmnet("boston", alpha = 0.5),
    one_penalty = own_glmnet("boston", lambda = 0.3),
    events = own_glmnet("pima", family = "binomial", outcome = "events"),
    classes = own_glmnet("iris", family = "multinomial", lambda.min.ratio = 0.01),
    counts = own_glmnet("boston", family = "poisson", outcome = "counts")
  )
)))
