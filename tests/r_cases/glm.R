# Direct glm() and lm() fits. `family` is the text that both sides are given.

outcomes <- list(
  same = identity,
  counts = function(y) round(y / 3),
  shares = function(y) round(y) / 50
)

redundant <- function(frame) {
  cbind(frame[1:2], flat = 2, sum = frame[[1]] + frame[[2]], frame[-(1:2)], zero = 0)
}

fit <- function(data, family = NULL, outcome = "same", weights = 1, collinear = FALSE,
                rows = NULL, intercept = TRUE, ...) {
  parts <- lapply(case_split(data), function(frame) {
    frame$y <- outcomes[[outcome]](frame$y)
    if (collinear) redundant(frame) else frame
  })
  training <- if (is.null(rows)) parts$train else parts$train[seq_len(rows), ]
  w <- rep_len(weights, nrow(training))
  model <- if (is.null(family)) {
    lm(if (intercept) y ~ . else y ~ 0 + ., training, weights = w)
  } else {
    glm(y ~ ., eval(str2lang(family)), training, weights = w, ...)
  }
  described <- summary(model)
  list(
    call = list(
      data = data, family = family, outcome = outcome, weights = I(weights), collinear = collinear,
      rows = rows, intercept = intercept, arguments = list(...)
    ),
    names = names(coef(model)), dropped = is.na(coef(model)),
    table = coef(described), headings = colnames(coef(described)),
    figures = if (is.null(family)) {
      list(sigma_ = described$sigma, r_squared_ = described$r.squared)
    } else {
      list(
        deviance_ = model$deviance, null_deviance_ = model$null.deviance, aic_ = model$aic,
        dispersion_ = described$dispersion, df_residual_ = model$df.residual,
        df_null_ = model$df.null, n_iter_ = model$iter, converged_ = model$converged
      )
    },
    predicted = predict(model, parts$test, type = "response")
  )
}

list(
  logit = fit("pima", "binomial"),
  factors = fit("mixed_binary", "binomial()"),
  weighted = fit("pima", "binomial", weights = c(1, 0, 2, 3)),
  fractional_weights = fit("pima", "binomial", weights = c(0.3, 1.7)),
  probit = fit("pima", "binomial(link='probit')"),
  cloglog = fit("pima", 'binomial("cloglog")'),
  cauchit = fit("pima", "binomial(link = cauchit)"),
  quasibinomial = fit("pima", "quasibinomial", weights = 1:3),
  loose = fit("pima", "binomial", epsilon = 0.01),
  shares = fit("boston", "binomial", "shares", weights = 50),
  gaussian = fit("mixed_regression", "gaussian", weights = 1:3),
  gaussian_log = fit("boston", "gaussian(log)"),
  poisson = fit("boston", "poisson", "counts", weights = 1:3),
  poisson_sqrt = fit("cars", "poisson(sqrt)", "counts"),
  quasipoisson = fit("servo", "quasipoisson"),
  gamma = fit("boston", "Gamma", weights = 1:3),
  gamma_log = fit("servo", "Gamma(link='log')"),
  halved_steps = fit("servo", "Gamma(identity)", rows = 120L),
  fractional_counts = fit("cars", "poisson"),
  inverse_gaussian = fit("cars", "inverse.gaussian", weights = 1:3),
  collinear = fit("pima", "binomial", collinear = TRUE),
  unfinished = fit("pima", "binomial", maxit = 2),
  separated = fit("sonar", "binomial"),
  separated_probit = fit("sonar", "binomial(probit)"),
  lm = fit("boston"),
  lm_factors = fit("mixed_regression", weights = c(1, 0, 2.5)),
  lm_origin = fit("cars", intercept = FALSE),
  lm_collinear = fit("cars", collinear = TRUE),
  lm_wide = fit("cars", rows = 8L)
)
