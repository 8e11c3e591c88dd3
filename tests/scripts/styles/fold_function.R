library(caret)
library(C50)
churn <- read.csv("../data/churn.csv", stringsAsFactors = TRUE)[1:180, c("plan", "contract", "tenure", "support_calls", "churn")]
churn$churn <- factor(churn$churn)
set.seed(123)
folds <- createFolds(churn$churn, k = 3)
cv_results <- lapply(folds, function(x) {
  fold_train <- churn[-x, ]
  fold_test <- churn[x, ]
  model <- C5.0(churn ~ ., data = fold_train)
  pred <- predict(model, fold_test)
  kappa <- confusionMatrix(pred, fold_test$churn)$overall["Kappa"]
  return(kappa)
})
mean(unlist(cv_results))
evaluate <- function(method, data, folds = 3) {
  fit <- train(churn ~ ., data = data, method = method, trControl = trainControl(method = "cv", number = folds))
  list(model = fit, accuracy = max(fit$results$Accuracy))
}
a <- evaluate("rpart", churn)
b <- evaluate("lda", churn, folds = 4)
best <- if (a$accuracy > b$accuracy) a$model else b$model
table <- do.call(rbind, lapply(list(tree = a, lda = b), function(r) data.frame(accuracy = r$accuracy)))
table
result <- predict(best, churn[1:20, ], type = "prob")[, "1"]
