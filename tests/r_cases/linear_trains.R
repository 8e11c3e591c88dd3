# Whole train() runs of the linear methods.

boot <- list(method = "boot", number = 3)
random <- list(method = "cv", number = 3, search = "random")
labels_only <- list(method = "cv", number = 3, classProbs = FALSE)

# Separated classes have no optimum, so rounding steers the fit. This is how far R's held-out
# probabilities move when it merely gets the same rows in other orders.
spread_between_row_orders <- function(data, n = 10) {
  frame <- case_split(data)$train
  set.seed(1)
  model <- caret::train(y ~ ., frame, method = "glm", trControl = do.call(caret::trainControl, boot))
  max(sapply(model$control$index, function(rows) {
    held_out <- function(rows) predict(glm(y ~ ., binomial, frame[rows, ]), frame[-rows, ], "response")
    fits <- replicate(n, held_out(sample(rows)))
    max(apply(fits, 1, max) - apply(fits, 1, min))
  }))
}

list(
  glm_pima = train_run("pima", "glm", control = boot),
  glm_separated = c(
    train_run("sonar", "glm", control = boot),
    own_spread = spread_between_row_orders("sonar")
  ),
  glm_weighted = train_run("mixed_binary", "glm", family = "binomial", weighted = TRUE, maxit = 50),
  glm_boston = train_run("boston", "glm", formula = "y ~ .", family = "Gamma"),
  glm_servo = train_run("servo", "glm", family = "poisson", control = random),
  lm_cars = train_run("cars", "lm", tuneGrid = data.frame(intercept = c(TRUE, FALSE))),
  lm_mixed = train_run("mixed_regression", "lm", formula = "y ~ .", weighted = TRUE),
  null_cars = train_run("cars", "null"),
  null_servo = train_run("servo", "null", control = boot),
  null_pima = train_run("pima", "null", control = labels_only),
  null_sonar = train_run("sonar", "null"),
  null_glass = train_run("glass", "null", control = boot),
  null_iris = train_run("iris", "null"),
  glmnet_sonar = train_run("sonar", "glmnet", control = boot),
  glmnet_mixed = train_run("mixed_binary", "glmnet", formula = "y ~ .", weighted = TRUE),
  glmnet_iris = train_run("iris", "glmnet", tuneLength = 2),
  glmnet_glass = train_run("glass", "glmnet", control = random),
  glmnet_boston = train_run("boston", "glmnet", tuneLength = 5, lower.limits = 0),
  glmnet_servo = train_run("servo", "glmnet",
    formula = "y ~ .", standardize = FALSE,
    tuneGrid = data.frame(alpha = c(1, 0, 1, 0.5), lambda = c(0.1, 2, 0, 50))
  )
)
