# caret's own nnls, and the corners in which a method leaves R on purpose.

library(caret)
cars <- case_data("cars")
x <- predictors(cars)
once <- trainControl("none")
nnls_fit <- train(x, cars$y, method = "nnls", trControl = once)

collinear <- cbind(x[c("wt", "hp", "qsec")], both = x$wt + x$qsec)
pls_at_rank <- train(collinear, cars$y, "pls", tuneGrid = data.frame(ncomp = 3), trControl = once)

network_inputs <- function(x, ...) {
  grid <- data.frame(size = 1, decay = 0.1)
  model <- train(x, cars$y, "pcaNNet", tuneGrid = grid, trControl = once, trace = FALSE, ...)
  model$finalModel$model$n[1]
}

list(
  nnls_run = train_run("boston", "nnls"),
  nnls_importance = varImp(nnls_fit, scale = FALSE)$importance$Overall,
  pls_at_rank = unname(predict(pls_at_rank, collinear)),
  network_inputs = network_inputs(x),
  network_inputs_after_pca = network_inputs(x, preProcess = "pca")
)
