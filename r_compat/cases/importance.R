# caret's varImp on whole train() runs, scaled, and its filter for methods without a measure.
library(caret)
importance <- function(data, method) {
  frame <- case_data(data)
  set.seed(1)
  model <- train(y ~ ., frame, method = method, trControl = trainControl("cv", 2), tuneLength = 1)
  table <- varImp(model)$importance
  list(data = data, method = method, predictors = rownames(table), values = as.matrix(table))
}
list(
  own_measure = importance("cars", "lm"), two_classes = importance("pima", "knn"),
  many_classes = importance("iris", "lda"), regression = importance("boston", "knn")
)
