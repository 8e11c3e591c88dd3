# Whole train() runs of the networks.

random_search <- list(method = "cv", number = 3, search = "random")
bootstrap <- list(method = "boot", number = 3)

list(
  nnet_sonar = train_run("sonar", "nnet", tuneLength = 2),
  nnet_scaled = train_run("sonar", "nnet", preProcess = c("center", "scale"), tuneLength = 2),
  nnet_iris = train_run("iris", "nnet", control = bootstrap),
  nnet_glass = train_run("glass", "nnet", control = random_search, maxit = 40, skip = TRUE),
  nnet_factors = train_run("mixed_binary", "nnet", formula = "y ~ . - size", weighted = TRUE, tuneLength = 2),
  nnet_boston = train_run("boston", "nnet", linout = TRUE, rang = 0.01, tuneLength = 2, MaxNWts = 100),
  nnet_servo = train_run("servo", "nnet", linout = TRUE, tuneLength = 2),
  averaged_pima = train_run("pima", "avNNet", repeats = 2, tuneLength = 2, weighted = TRUE),
  averaged_iris = train_run("iris", "avNNet", control = random_search, maxit = 30),
  averaged_cars = train_run("cars", "avNNet", linout = TRUE, tuneLength = 2),
  averaged_sonar = train_run("sonar", "avNNet", repeats = 2, tuneLength = 1, maxit = 30),
  averaged_glass = train_run("glass", "avNNet", repeats = 2, tuneLength = 2, maxit = 30),
  averaged_boston = train_run("boston", "avNNet", repeats = 2, linout = TRUE, tuneLength = 1),
  components_vehicle = train_run("vehicle", "pcaNNet", tuneLength = 2, maxit = 15),
  components_boston = train_run("boston", "pcaNNet", tuneLength = 2, maxit = 10, linout = TRUE),
  pcaNNet_sonar = train_run("sonar", "pcaNNet", tuneLength = 2),
  components_pima = train_run("pima", "pcaNNet", tuneGrid = data.frame(size = 1:2, decay = 0.5), maxit = 1000),
  components_iris = train_run("iris", "pcaNNet", tuneLength = 2, maxit = 15),
  components_cars = train_run("cars", "pcaNNet", tuneGrid = data.frame(size = 1, decay = 1:2), linout = TRUE)
)
