library(caret)
library(caretEnsemble)
customers <- read.csv("churn.csv", stringsAsFactors = TRUE)
customers$churn <- factor(customers$churn, levels = c("yes", "no"))

set.seed(107)
in.train <- caret::createDataPartition(customers$churn, p = 0.75, list = FALSE)
training <- customers[in.train, ]
testing <- customers[-in.train, ]
folds <- createFolds(training$churn, 3, returnTrain = TRUE)

tuned <- function(method) {
  control <- trainControl("cv", index = folds, classProbs = TRUE, savePredictions = "final")
  train(churn ~ ., data = training, method = method, trControl = control, tuneLength = 2)
}
for (method in c("lda", "knn")) {
  print(predict(tuned(method), testing, type = "prob"))
}

control <- trainControl("cv", number = 3, classProbs = TRUE, savePredictions = "final")
models <- caretList(churn ~ ., data = training, trControl = control, metric = "Accuracy",
                    methodList = c("lda", "glm"))
stack <- caretStack(models, method = "glm", trControl = control, metric = "Accuracy")
risk <- predict(stack, testing)$no
share <- mean(risk > 0.5)

set.seed(1)
line <- train(charge ~ months, data = training, method = "lm",
              trControl = trainControl("cv", index = createFolds(training$months, 2)))
confusionMatrix(factor(ifelse(risk > 0.5, "no", "yes"), c("yes", "no")), testing$churn, positive = "no")
