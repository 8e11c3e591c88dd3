# SL.gam where its knots are thinned, its columns many and its new rows out of range.
library(SuperLearner)
predicted <- function(name, family, ...) {
  split <- case_split(name)
  y <- if (family == "binomial") as.numeric(split$train$y) - 1 else split$train$y
  columns <- head(names(predictors(split$train)), 12)
  weights <- rep_len(c(1, 2, 0.5, 0), length(y))
  fit <- SL.gam(y, split$train[columns], split$test[columns], get(family)(), weights, ...)
  unname(c(fit$pred))
}
list(
  sonar = predicted("sonar", "binomial"), pima = predicted("pima", "binomial", deg.gam = 4),
  boston = predicted("boston", "gaussian"), cars = predicted("cars", "gaussian", cts.num = 27)
)
