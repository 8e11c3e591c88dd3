# caret's unscaled importances for the linear methods.

library(caret)

importance <- function(data, method, tune = NULL, ...) {
  model <- train(y ~ ., case_data(data),
    method = method, tuneGrid = tune, trControl = trainControl("none"), ...
  )
  table <- varImp(model, scale = FALSE)$importance
  list(
    data = data, method = method, tune = tune, arguments = list(...),
    names = rownames(table), table = as.matrix(table)
  )
}

penalty <- data.frame(alpha = 0.5, lambda = 0.01)
list(
  glm = importance("pima", "glm"),
  lm = importance("servo", "lm"),
  glmnet_regression = importance("cars", "glmnet", penalty),
  glmnet_binary = importance("pima", "glmnet", penalty),
  glmnet_multiclass = importance("iris", "glmnet", penalty),
  pls_regression = importance("servo", "pls", data.frame(ncomp = 4)),
  pls_one_component = importance("cars", "pls", data.frame(ncomp = 1)),
  pls_binary = importance("pima", "pls", data.frame(ncomp = 3)),
  pls_multiclass = importance("iris", "pls", data.frame(ncomp = 2), scale = TRUE)
)
