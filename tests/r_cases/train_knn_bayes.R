# Whole train() runs of knn, nb and naive_bayes.

boot <- list(method = "boot", number = 2)
random <- list(method = "cv", number = 3, search = "random")
labels_only <- list(method = "cv", number = 3, classProbs = FALSE)
smoothed <- function(name) {
  setNames(expand.grid(c(0, 1), c(TRUE, FALSE), 1.5), c(name, "usekernel", "adjust"))
}

list(
  knn_sonar = train_run("sonar", "knn", control = boot),
  knn_tied_votes = train_run("mixed_binary", "knn",
    formula = "y ~ count + binary + colour", tuneGrid = data.frame(k = c(2, 4))
  ),
  knn_iris = train_run("iris", "knn", control = random),
  knn_glass = train_run("glass", "knn", control = labels_only),
  knn_boston = train_run("boston", "knn", control = random),
  knn_servo = train_run("servo", "knn", formula = "y ~ ."),
  nb_pima = train_run("pima", "nb", control = boot),
  nb_mixed = train_run("mixed_binary", "nb", tuneGrid = smoothed("fL")),
  nb_iris = train_run("iris", "nb"),
  nb_factors = train_run("mixed_multiclass", "nb", control = labels_only),
  naive_bayes_sonar = train_run("sonar", "naive_bayes"),
  naive_bayes_holes = train_run("holes_binary", "naive_bayes", tuneGrid = smoothed("laplace")),
  naive_bayes_vehicle = train_run("vehicle", "naive_bayes", control = random),
  naive_bayes_prior = train_run("holes_multiclass", "naive_bayes", prior = c(0.2, 0.3, 0.5))
)
