# Whole train() runs of the linear methods.

boot <- list(method = "boot", number = 3)
random <- list(method = "cv", number = 3, search = "random")
labels_only <- list(method = "cv", number = 3, classProbs = FALSE)

list(
  glm_pima = train_run("pima", "glm", control = boot),
  glm_separated = train_run("sonar", "glm", control = boot),
  glm_weighted = train_run("mixed_binary", "glm", family = "binomial", weighted = TRUE, maxit = 50),
  glm_boston = train_run("boston", "glm", formula = "y ~ .", family = "Gamma"),
  glm_servo = train_run("servo", "glm", family = "poisson", control = random),
  lm_cars = train_run("cars", "lm", tuneGrid = data.frame(intercept = c(TRUE, FALSE))),
  lm_mixed = train_run("mixed_regression", "lm", formula = "y ~ .", weighted = TRUE),
  null_cars = train_run("cars", "null"),
  null_servo = train_run("servo", "null", control = boot),
  null_pima = train_run("pima", "null", control = labels_only),
  null_iris = train_run("iris", "null"),
  glmnet_sonar = train_run("sonar", "glmnet", control = boot),
  glmnet_mixed = train_run("mixed_binary", "glmnet", formula = "y ~ .", weighted = TRUE),
  glmnet_iris = train_run("iris", "glmnet", tuneLength = 2),
  glmnet_glass = train_run("glass", "glmnet", control = random),
  glmnet_boston = train_run("boston", "glmnet", tuneLength = 5, lower.limits = 0),
  glmnet_servo = train_run("servo", "glmnet",
    formula = "y ~ .", standardize = FALSE,
    tuneGrid = data.frame(alpha = c(1, 0, 1, 0.5), lambda = c(0.1, 2, 0, 50))
  ),
  lda_sonar = train_run("sonar", "lda", control = boot),
  lda_mixed = train_run("mixed_binary", "lda", formula = "y ~ .", prior = c(0.2, 0.8)),
  lda_iris = train_run("iris", "lda"),
  lda_glass = train_run("glass", "lda", control = labels_only),
  qda_pima = train_run("pima", "qda", prior = c(0.5, 0.5)),
  qda_mixed = train_run("mixed_binary", "qda", formula = "y ~ smooth + tied + size"),
  qda_iris = train_run("iris", "qda", control = boot),
  qda_vehicle = train_run("vehicle", "qda"),
  pls_sonar = train_run("sonar", "pls", tuneLength = 8),
  pls_pima = train_run("pima", "pls", control = random),
  pls_iris = train_run("iris", "pls", scale = TRUE),
  pls_glass = train_run("glass", "pls", tuneLength = 8, control = boot),
  pls_boston = train_run("boston", "pls", formula = "y ~ .", tuneLength = 20),
  pls_servo = train_run("servo", "pls", tuneGrid = data.frame(ncomp = c(2, 7, 3)))
)
