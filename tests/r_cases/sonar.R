# The Sonar example, as an analyst writes it, under both sample kinds.
library(caret)
library(caretEnsemble)
Sonar <- from_package("Sonar", "mlbench")

example <- function(kind) {
  set.seed(107, sample.kind = kind)
  inTrain <- createDataPartition(Sonar$Class, p = 0.75, list = FALSE)
  training <- Sonar[inTrain, ]
  testing <- Sonar[-inTrain, ]
  control <- trainControl(
    method = "boot", number = 25, index = createResample(training$Class, 25),
    classProbs = TRUE, summaryFunction = twoClassSummary
  )
  set.seed(107, sample.kind = kind)
  models <- caretList(
    Class ~ .,
    data = training, trControl = control, methodList = c("rf", "gbm", "rpart")
  )
  stack <- caretStack(
    models,
    method = "glm", metric = "ROC",
    trControl = trainControl(
      method = "boot", number = 10, classProbs = TRUE, summaryFunction = twoClassSummary
    )
  )
  predictions <- cbind(predict(models, testing), ensemble = predict(stack, testing)$R)
  list(
    z = predict(models), predictions = predictions, correlations = modelCor(resamples(models)),
    auc = drop(caTools::colAUC(predictions, testing$Class)), next_draw = runif(1)
  )
}
lapply(c(Rejection = "Rejection", Rounding = "Rounding"), example)
