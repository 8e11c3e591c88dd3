# Whole train() runs of multinom.

random_search <- list(method = "cv", number = 3, search = "random")
bootstrap <- list(method = "boot", number = 3)

list(
  multinom_sonar = train_run("sonar", "multinom"),
  multinom_iris = train_run("iris", "multinom", control = bootstrap, tuneLength = 4),
  multinom_factors = train_run("mixed_multiclass", "multinom", formula = "y ~ . - size", weighted = TRUE),
  multinom_vehicle = train_run("vehicle", "multinom", control = random_search, maxit = 30),
  multinom_pima = train_run("pima", "multinom")
)
