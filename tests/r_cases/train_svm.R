# Whole train() runs of the support vector machines.

random_search <- list(method = "cv", number = 3, search = "random")
votes <- list(method = "boot", number = 3, classProbs = FALSE)

list(
  radial_sonar = train_run("sonar", "svmRadial"),
  radial_pima = train_run("pima", "svmRadial", tuneLength = 2),
  radial_iris = train_run("iris", "svmRadial", control = random_search, seed = 2),
  radial_glass = train_run("glass", "svmRadial", control = votes, tuneLength = 2),
  radial_boston = train_run("boston", "svmRadial", epsilon = 0.2, tuneLength = 2),
  radial_factors = train_run("mixed_regression", "svmRadial", formula = "y ~ smooth + tied + colour + size"),
  sigma_pima = train_run("pima", "svmRadialSigma", tuneLength = 2),
  sigma_iris = train_run("iris", "svmRadialSigma", control = votes, tuneLength = 4),
  sigma_cars = train_run("cars", "svmRadialSigma", control = random_search),
  sigma_servo = train_run("servo", "svmRadialSigma", formula = "y ~ .", tuneLength = 1),
  cost_factors = train_run("mixed_binary", "svmRadialCost", formula = "y ~ . - size - shop"),
  cost_iris = train_run("iris", "svmRadialCost", control = random_search),
  cost_cars = train_run("cars", "svmRadialCost"),
  linear_pima = train_run("pima", "svmLinear", tol = 1e-4),
  linear_factors = train_run("mixed_multiclass", "svmLinear", formula = "y ~ ."),
  linear_cars = train_run("cars", "svmLinear", control = random_search),
  linear_sonar = train_run("sonar", "svmLinear"),
  linear_iris = train_run("iris", "svmLinear"),
  linear_boston = train_run("boston", "svmLinear"),
  polynomial_sonar = train_run("sonar", "svmPoly", tuneLength = 1),
  polynomial_iris = train_run("iris", "svmPoly", tuneLength = 2),
  polynomial_boston = train_run("boston", "svmPoly", tuneLength = 2),
  polynomial_pima = train_run("pima", "svmPoly", tuneLength = 2),
  polynomial_vehicle = train_run("vehicle", "svmPoly", control = c(votes, search = "random")),
  polynomial_cars = train_run("cars", "svmPoly")
)
