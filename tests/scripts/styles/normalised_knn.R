library(caret)
library(mlbench)
data("BreastCancer")
bc <- BreastCancer[complete.cases(BreastCancer), ][1:200, ]
bc <- bc[, -1]
for (i in 1:9) bc[, i] <- as.numeric(as.character(bc[, i]))
normalize <- function(x) { return((x - min(x)) / (max(x) - min(x))) }
bc_n <- as.data.frame(lapply(bc[1:9], normalize))
bc_n$Class <- factor(ifelse(bc$Class == "malignant", 1, 0), levels = c(0, 1), labels = c("B", "M"))
round(prop.table(table(bc_n$Class)) * 100, digits = 1)
set.seed(100)
'%ni%' <- Negate('%in%')
idx <- createDataPartition(bc_n$Class, p = 0.7, list = F)
trainData <- bc_n[idx, ]
testData <- bc_n[-idx, ]
up_train <- upSample(x = trainData[, colnames(trainData) %ni% "Class"], y = trainData$Class)
knnFit <- train(Class ~ ., data = up_train, method = "knn", tuneGrid = data.frame(k = seq(3, 9, 2)),
                trControl = trainControl(method = "cv", number = 3))
cm <- confusionMatrix(predict(knnFit, testData), testData$Class, mode = "everything")
print(paste0("Accuracy: ", round(cm$overall[["Accuracy"]] * 100, 1), "%"))
cm$byClass["F1"]
result <- predict(knnFit, testData, type = "prob")$M
