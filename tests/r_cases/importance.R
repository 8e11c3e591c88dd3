# caret's varImp on whole train() runs, scaled, and its filter for methods without a measure.
library(caret)
importance <- function(data, method, formula = "y ~ .", steps = NULL) {
  frame <- case_data(data)
  set.seed(1)
  model <- train(as.formula(formula), frame,
    method = method, preProcess = steps, trControl = trainControl("cv", 2), tuneLength = 1
  )
  table <- varImp(model)$importance
  list(
    data = data, method = method, formula = formula, steps = steps,
    predictors = rownames(table), values = as.matrix(table)
  )
}
list(
  own_measure = importance("cars", "lm"), two_classes = importance("pima", "knn"),
  many_classes = importance("iris", "lda"), regression = importance("boston", "knn"),
  factors_and_classes = importance("mixed_binary", "knn"),
  factors_and_numbers = importance("mixed_regression", "knn"),
  lone_factor = importance("mixed_regression", "knn", "y ~ shop * tied + count + I(smooth^2)"),
  components = importance("pima", "knn", steps = "pca")
)
