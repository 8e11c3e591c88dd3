library(caret)
library(caretEnsemble)
library(mlbench)
data("BostonHousing")
housing <- BostonHousing[1:150, -4]
set.seed(123)
smp <- sample(c(TRUE, FALSE), nrow(housing), replace = TRUE, prob = c(0.8, 0.2))
X_train <- housing[smp, -ncol(housing)]
y_train <- housing[smp, "medv"]
X_test <- housing[!smp, -ncol(housing)]
y_test <- housing[!smp, ]$medv
my_control <- trainControl(method = "cv", number = 3, savePredictions = "final", allowParallel = TRUE)
model_list <- caretList(X_train, y_train, trControl = my_control, methodList = c("lm", "rpart", "knn"),
                        tuneList = NULL, continue_on_fail = FALSE, preProcess = c("center", "scale"))
options(digits = 3)
model_results <- data.frame(LM = min(model_list$lm$results$RMSE), KNN = min(model_list$knn$results$RMSE))
print(model_results)
ens <- caretStack(model_list, method = "glmnet", metric = "RMSE", trControl = my_control, tuneLength = 2)
ens$error
scores <- sapply(names(model_list), function(name) RMSE(predict(model_list[[name]], X_test), y_test))
sort(scores)
for (name in names(model_list)) {
  print(paste(name, round(scores[name], 2)))
}
pred <- predict(ens, newdata = X_test)
result <- unlist(pred, use.names = FALSE)
