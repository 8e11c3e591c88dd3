library("caret")
library("mlbench")
library("caretEnsemble")
data(Sonar)
Sonar <- Sonar[, c(1:12, 61)]
set.seed(107)
inTrain <- createDataPartition(y = Sonar$Class, p = .75, list = FALSE)
training <- Sonar[ inTrain,]
testing <- Sonar[-inTrain,]
my_control <- trainControl(method="boot", number=3, savePredictions="final", classProbs=TRUE,
  index=createResample(training$Class, 3), summaryFunction=twoClassSummary)
model_list <- caretList(Class~., data=training, trControl=my_control, methodList=c("glm", "rpart"))
p <- as.data.frame(predict(model_list, newdata=head(testing)))
print(p)
greedy_ensemble <- caretEnsemble(model_list, metric="ROC",
  trControl=trainControl(number=2, summaryFunction=twoClassSummary, classProbs=TRUE))
summary(greedy_ensemble)
model_preds <- lapply(model_list, predict, newdata=testing, type="prob")
model_preds <- lapply(model_preds, function(x) x[,"M"])
model_preds <- data.frame(model_preds)
model_preds$ensemble <- predict(greedy_ensemble, newdata=testing)[["M"]]
caTools::colAUC(model_preds, testing$Class)
glm_ensemble <- caretStack(model_list, method="glm", metric="ROC",
  trControl=trainControl(method="boot", number=3, classProbs=TRUE, summaryFunction=twoClassSummary))
CF <- coef(glm_ensemble$ens_model$finalModel)[-1]
CF/sum(CF)
result <- rowMeans(model_preds)
