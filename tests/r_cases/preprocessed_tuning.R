# Whole train() runs in which preProcess meets sampling or a random search.
skewed <- function(method, sampling, ...) {
  train_run(
    "iris", method, formula = "y ~ .", preProcess = "YeoJohnson", ...,
    control = list(method = "cv", number = 3, sampling = sampling)
  )
}
searched <- function(method, ..., tuneLength = 1) {
  control <- list(method = "cv", number = 2, search = "random")
  train_run("iris", method, tuneLength = tuneLength, control = control, ...)
}
list(
  yeo_johnson_down = skewed("lda", "down"),
  yeo_johnson_up = skewed("lda", "up"),
  yeo_johnson_grid = skewed("svmRadial", "down", tuneLength = 1),
  nb_plain = searched("nb"),
  nb_centred = searched("nb", preProcess = "center"),
  naive_bayes_centred = searched("naive_bayes", preProcess = "center"),
  naive_bayes_formula = searched("naive_bayes", preProcess = "YeoJohnson", formula = "y ~ .")
)
