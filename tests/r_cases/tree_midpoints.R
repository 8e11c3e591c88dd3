# Trees on columns whose neighbouring values have no double between them.

tables <- local({
  withr::local_seed(5, .rng_sample_kind = "Rejection")
  step <- 2^-52
  halves <- rep(0:1, each = 20)
  tenths <- function() round(runif(80), 1)
  total <- tenths() + tenths()
  ladder <- sample(0:11, 80, TRUE)
  list(
    rounds_down = data.frame(x = 1 + halves * step, y = halves),
    rounds_up = data.frame(x = 1 + (halves + 1) * step, y = halves),
    small_child = data.frame(x = rep(c(0, 1, 1 + step), c(3, 17, 20)), y = halves),
    sums = data.frame(x = total, y = round(3 * total + rnorm(80), 2)),
    ladder = data.frame(x = 1 + ladder * step, z = tenths(), y = round(ladder + rnorm(80), 2)),
    subnormal = data.frame(x = ladder * 2^-1074, y = round(ladder + rnorm(80), 2)),
    overflows = data.frame(x = c(1e308, 1.7e308)[halves + 1], y = halves)
  )
})

fits <- list(
  rpart = function(d) rpart::rpart(y ~ ., d, cp = 0, xval = 0),
  small_leaves = function(d) rpart::rpart(y ~ ., d, cp = 0.001, minsplit = 2, xval = 0),
  treebag = function(d) ipred::bagging(y ~ ., d, nbagg = 5),
  rf = function(d) suppressWarnings(randomForest::randomForest(predictors(d), d$y, ntree = 5)),
  gbm = function(d) {
    classes <- is.factor(d$y)
    gbm::gbm.fit(predictors(d), if (classes) as.numeric(d$y == "a") else d$y,
      distribution = if (classes) "bernoulli" else "gaussian", n.trees = 5, shrinkage = 0.1,
      interaction.depth = 3, n.minobsinnode = 2, verbose = FALSE
    )
  }
)

# Predictions at each distinct row, or the first class's probability; NULL where R refuses.
fitted_values <- function(fit, d) {
  set.seed(1)
  model <- fit(d)
  next_draw <- runif(1)
  rows <- unique(predictors(d))
  predicted <- tryCatch(
    if (inherits(model, "gbm")) {
      predict(model, rows, 5, type = "response")
    } else if (is.factor(d$y)) {
      predict(model, rows, type = "prob")[, 1]
    } else {
      predict(model, rows)
    },
    error = function(e) NULL
  )
  cp_table <- if (inherits(model, "rpart")) unname(model$cptable)
  list(predicted = unname(predicted), next_draw = next_draw, cp_table = cp_table)
}

lapply(tables, function(d) {
  classes <- transform(d, y = factor(ifelse(y > mean(y), "b", "a")))
  list(
    data = d,
    regression = lapply(fits, fitted_values, d),
    classes = lapply(fits, fitted_values, classes)
  )
})
