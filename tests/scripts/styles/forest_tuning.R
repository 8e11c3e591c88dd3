library(randomForest)
library(caret)
library(mlbench)
data(Glass)
Glass <- droplevels(Glass[Glass$Type %in% c(1, 2, 7), ])
set.seed(222)
n <- nrow(Glass)
shuffled <- Glass[sample(n), ]
train <- shuffled[1:round(0.7 * n), ]
test <- shuffled[(round(0.7 * n) + 1):n, ]
acc <- c()
for (m in 2:4) {
  rf <- randomForest(Type ~ ., data = train, ntree = 31, mtry = m)
  acc[m - 1] <- mean(predict(rf, test) == test$Type)
}
best <- which.max(acc) + 1
rf <- randomForest(x = train[, -10], y = train$Type, ntree = 31, mtry = best, importance = TRUE)
print(rf)
importance(rf)
pdf(NULL)
varImpPlot(rf)
modellist <- list()
for (ntree in c(11, 21)) {
  set.seed(5)
  fit <- train(Type ~ ., data = train, method = "rf", tuneGrid = expand.grid(.mtry = floor(sqrt(ncol(train)))),
               trControl = trainControl(method = "cv", number = 3), ntree = ntree)
  key <- toString(ntree)
  modellist[[key]] <- fit
}
summary(resamples(modellist))
result <- predict(rf, test, type = "prob")[, 1]
