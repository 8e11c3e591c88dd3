library(caret)
set.seed(1)
data <- read.csv("../data/churn.csv", stringsAsFactors = TRUE)[1:200, ]
data$churn <- factor(data$churn, labels = c("N", "Y"))
sum(is.na(data))
preProcValues <- preProcess(data, method = c("medianImpute", "center", "scale"))
data_processed <- predict(preProcValues, data)
index <- createDataPartition(data_processed$churn, p = 0.75, list = FALSE)
trainSet <- data_processed[index, ]
testSet <- data_processed[-index, ]
fitControl <- trainControl(method = "cv", number = 3, savePredictions = 'final', classProbs = T)
predictors <- c("tenure", "monthly_fee", "support_calls", "usage_gb")
outcomeName <- 'churn'
model_knn <- train(trainSet[, predictors], trainSet[, outcomeName], method = 'knn', trControl = fitControl, tuneLength = 2)
model_lr <- train(trainSet[, predictors], trainSet[, outcomeName], method = 'glm', trControl = fitControl)
trainSet$OOF_knn <- model_knn$pred$Y[order(model_knn$pred$rowIndex)]
trainSet$OOF_lr <- model_lr$pred$Y[order(model_lr$pred$rowIndex)]
testSet$OOF_knn <- predict(model_knn, testSet[predictors], type = 'prob')$Y
testSet$OOF_lr <- predict(object = model_lr, testSet[predictors], type = 'prob')$Y
testSet$avg <- as.factor(ifelse((testSet$OOF_knn + testSet$OOF_lr) / 2 > 0.5, 'Y', 'N'))
top <- c('OOF_knn', 'OOF_lr')
model_glm <- train(trainSet[, top], trainSet[, outcomeName], method = 'glm', trControl = fitControl)
result <- predict(model_glm, testSet[, top], type = "prob")[["Y"]]
