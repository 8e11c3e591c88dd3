# Direct glmnet() paths, with predictions between, on and beyond their penalties.

path <- function(data, ..., rows = NULL, weights = 1, flat = FALSE) {
  frame <- case_data(data)
  if (!is.null(rows)) frame <- frame[round(seq(1, nrow(frame), length.out = rows)), ]
  if (flat) frame[[2]] <- 3
  x <- model.matrix(y ~ ., frame)[, -1]
  family <- c("gaussian", "", "binomial", "multinomial")[min(nlevels(frame$y), 3) + 1]
  settings <- modifyList(list(family = family), list(...))
  model <- do.call(glmnet::glmnet, c(list(x, frame$y, weights = rep_len(weights, nrow(x))), settings))
  penalties <- model$lambda[1] * c(2, 0.95, 0.1, 0.003, 0)
  list(
    data = data, rows = as.integer(rownames(frame)), weights = I(weights), flat = flat,
    arguments = settings, lambdas = model$lambda, explained = model$dev.ratio,
    penalties = penalties,
    predicted = predict(model, x[seq(1, nrow(x), 8), ], s = penalties, type = "response")
  )
}

# Enough columns that glmnet screens them even for least squares.
wide_path <- function() {
  set.seed(3)
  x <- matrix(rnorm(25 * 520), 25)
  model <- glmnet::glmnet(x, x[, 1] - x[, 2] + rnorm(25), alpha = 0.5)
  list(lambdas = model$lambda, slopes = as.vector(coef(model, s = 0.05))[-1])
}

list(
  paths = list(
    lasso = path("boston"),
    ridge = path("boston", alpha = 0, weights = c(1, 0, 3)),
    factors = path("servo", alpha = 0.3, standardize = FALSE),
    origin = path("cars", intercept = FALSE, nlambda = 20, lambda.min.ratio = 0.05),
    bounded = path("boston", lower.limits = 0, upper.limits = 0.5),
    unequal = path("cars", penalty.factor = c(0, Inf, 1:8)),
    flat = path("cars", flat = TRUE, thresh = 1e-12),
    few_rows = path("cars", rows = 8, alpha = 0.5),
    exhausted = path("cars", maxit = 300),
    binomial = path("sonar", alpha = 0.55),
    binomial_few_rows = path("sonar", rows = 30),
    binomial_weighted = path("mixed_binary", weights = 1:3, flat = TRUE, lower.limits = 0),
    binomial_ridge = path("pima", alpha = 0, penalty.factor = c(0, 1:6), intercept = FALSE),
    two_class_multinomial = path("pima", family = "multinomial", alpha = 0.5),
    multinomial = path("glass", alpha = 0.55),
    multinomial_lasso = path("iris", weights = 1:3),
    multinomial_bounded = path("mixed_multiclass", alpha = 0.1, upper.limits = 0.5)
  ),
  wide = wide_path()
)
