# Whole train() runs of lda, qda and pls.

boot <- list(method = "boot", number = 3)
random <- list(method = "cv", number = 3, search = "random")
labels_only <- list(method = "cv", number = 3, classProbs = FALSE)

list(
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
