# A gbm that follows each method in one list. Its seeds depend on every draw of the model before it.
library(caret)
library(caretEnsemble)

# caret's xgbTree and xgbLinear cannot run on this xgboost, and kknn has no build for this R.
classifiers <- c("lda", "qda", "nb", "naive_bayes", "multinom", "pda", "C5.0", "C5.0Tree", "C5.0Rules")
either <- c(
  "rf", "parRF", "ranger", "gbm", "rpart", "rpart2", "treebag", "null", "glmnet", "pls", "knn",
  "svmRadial", "svmLinear", "svmPoly", "svmRadialSigma", "svmRadialCost", "nnet", "avNNet",
  "pcaNNet", "earth", "gcvEarth"
)
up_to_two_classes <- c("glm", "glmboost", "bayesglm", "glmStepAIC")
regressors <- c("lm", "lasso", "ridge", "enet", "pcr", "rlm", "lmStepAIC")

follower <- function(method, data) {
  parts <- case_split(data)
  y <- parts$train$y
  set.seed(3)
  control <- trainControl("cv", 2,
    index = createFolds(y, 2, returnTrain = TRUE), savePredictions = "final", classProbs = is.factor(y)
  )
  grid <- data.frame(n.trees = 10, interaction.depth = 2, shrinkage = 0.1, n.minobsinnode = 3)
  models <- caretList(predictors(parts$train), y,
    trControl = control, metric = if (is.factor(y)) "Accuracy" else "RMSE",
    tuneList = list(
      first = caretModelSpec(method, tuneLength = 1), last = caretModelSpec("gbm", tuneGrid = grid)
    )
  )
  new_rows <- head(predictors(parts$test), 5)
  predicted <- predict(models$last, new_rows, if (is.factor(y)) "prob" else "raw")
  list(scores = models$last$resample[order(models$last$resample$Resample), 1], predicted = as.matrix(predicted))
}

followers <- function(methods, data) lapply(setNames(nm = methods), follower, data)

list(
  pima = followers(c(either, classifiers, up_to_two_classes), "pima"),
  iris = followers(c(either, classifiers), "iris"),
  boston = followers(c(either, up_to_two_classes, regressors), "boston")
)
