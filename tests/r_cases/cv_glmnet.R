# cv.glmnet under every family and measure.
library(glmnet)

cv_run <- function(data, family, ..., weighted = FALSE, own_folds = FALSE, rows = NULL) {
  parts <- case_split(data)
  frame <- if (is.null(rows)) parts$train else head(parts$train, rows)
  design <- function(part) model.matrix(~., predictors(part))[, -1]
  extras <- list(nlambda = 20)
  if (weighted) extras$weights <- rep_len(1:3, nrow(frame))
  if (own_folds) extras$foldid <- rep_len(c(1, 2, 2, 3, 4), nrow(frame))
  set.seed(5)
  fit <- do.call(cv.glmnet, c(list(design(frame), frame$y, family = family), modifyList(extras, list(...))))
  new_rows <- head(design(parts$test), 3)
  slopes <- coef(fit, s = "lambda.min")
  list(
    call = list(
      data = data, family = family, arguments = list(...), weighted = weighted,
      own_folds = own_folds, rows = rows
    ),
    next_draw = runif(1), lambda = fit$lambda, cvm = unname(fit$cvm), cvsd = unname(fit$cvsd),
    nzero = unname(fit$nzero), chosen = c(fit$lambda.min, fit$lambda.1se), name = unname(fit$name),
    coef = if (is.list(slopes)) sapply(slopes, as.vector) else as.vector(slopes),
    link = unname(drop(predict(fit, new_rows))),
    response = unname(drop(predict(fit, new_rows, s = 0.02, type = "response"))),
    class = if (is.factor(frame$y)) as.vector(predict(fit, new_rows, "lambda.min", type = "class"))
  )
}

each_measure <- function(data, family, measures, ...) {
  runs <- lapply(measures, function(measure) cv_run(data, family, type.measure = measure, ...))
  setNames(runs, paste(data, family, measures))
}

suppressWarnings(c(
  each_measure("boston", "gaussian", c("default", "deviance", "mae")),
  each_measure("mixed_regression", "gaussian", "mse", weighted = TRUE, alpha = 0.3),
  each_measure("pima", "binomial", c("default", "class", "auc", "mse", "mae")),
  each_measure("mixed_binary", "binomial", c("deviance", "class", "auc"), weighted = TRUE),
  each_measure("mixed_multiclass", "multinomial", c("default", "class", "mse", "mae")),
  each_measure("iris", "multinomial", "class", weighted = TRUE, own_folds = TRUE),
  each_measure("servo", "poisson", c("default", "mse", "mae")),
  each_measure("boston", "poisson", "deviance", weighted = TRUE, alpha = 0.5, nlambda = 100),
  list(
    ridge = cv_run("cars", "gaussian", alpha = 0, nfolds = 5),
    rows_replace_folds = cv_run("cars", "gaussian"),
    ungrouped = cv_run("pima", "binomial", grouped = FALSE, weighted = TRUE),
    too_few_for_auc = cv_run("pima", "binomial", type.measure = "auc", rows = 60),
    folds_of_one_class = cv_run("sonar", "binomial", type.measure = "auc", rows = 82, nfolds = 8),
    fraction = cv_run("boston", "gaussian", alignment = "fraction", nlambda = 60),
    own_penalties = cv_run("boston", "gaussian", lambda = c(0.1, 30, 0, 1, 0.01, 3, 0.001)),
    own_ridge_penalties = cv_run("pima", "binomial", alpha = 0, lambda = 10^(2:-4)),
    own_class_penalties = cv_run("iris", "multinomial", lambda = 10^(0:-4)),
    own_count_penalties = cv_run("servo", "poisson", lambda = 10^(1:-4)),
    counts_through_origin = cv_run("servo", "poisson", intercept = FALSE, standardize = FALSE),
    positive_counts = cv_run("cars", "poisson", lower.limits = 0, nfolds = 4)
  )
))
