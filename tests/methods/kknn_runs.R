# Whole train() runs of kknn, which has no build for the project's R. Run this from the top folder,
# with r-base=4.4 r-caret=7.0_1 r-kknn=1.4.1 r-e1071 from conda-forge.
suppressMessages({
  library(caret)
  library(kknn)
})

set.seed(1)
x <- data.frame(a = rnorm(90), b = 10 * rnorm(90), c = runif(90))
signal <- x$a + x$b / 10 + rnorm(90)
outcomes <- list(
  regression = signal,
  binary = cut(signal, 2, c("p", "q")),
  multiclass = cut(rank(signal), 3, c("p", "q", "r"))
)

run <- function(y, search) {
  set.seed(3)
  model <- train(x[1:80, ], y[1:80], "kknn", trControl = trainControl("cv", 3, search = search))
  predicted <- predict(model, x[81:90, ], type = if (is.factor(y)) "prob" else "raw")
  list(results = model$results, predicted = as.data.frame(predicted), next_draw = runif(1))
}

runs <- lapply(outcomes, function(y) list(y = y, grid = run(y, "grid"), random = run(y, "random")))
saveRDS(c(list(x = x), runs), "tests/methods/kknn_runs.rds", compress = "xz")
