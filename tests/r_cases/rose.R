# train() under sampling = "rose". In Pima the first class is the larger.
rosy <- function(...) list(method = "cv", number = 3, sampling = "rose", ...)
list(
  glm = train_run("pima", "glm", control = rosy()),
  forest = train_run("pima", "rf", ntree = 11, tuneLength = 2, control = rosy()),
  formula = train_run("pima", "knn", formula = "y ~ glu + bmi + npreg",
    preProcess = c("center", "scale"), tuneLength = 2, control = rosy()),
  # The second class is the larger here, and the factors are copied.
  factors = withr::with_seed(3, {
    made <- ROSE::ROSE(y ~ ., case_data("mixed_binary")[1:30, -7])$data
    list(rows = made, next_draw = runif(1))
  })
)
