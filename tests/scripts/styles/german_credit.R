library(caret)
data(GermanCredit)
credit <- GermanCredit[1:250, ]
nzv <- nearZeroVar(credit)
if (length(nzv) > 0) credit <- credit[, -nzv]
y <- credit$Class
X <- credit[, names(credit) != "Class"]
combos <- findLinearCombos(cbind(1, X))
X <- X[, -(combos$remove - 1)]
set.seed(1056)
inTrain <- createDataPartition(y, p = .8)[[1]]
pp <- preProcess(X[inTrain, ], method = c("center", "scale"))
trainX <- predict(pp, X[inTrain, ])
testX <- predict(pp, X[-inTrain, ])
svmFit <- train(trainX, y[inTrain], method = "svmRadial", tuneLength = 2,
                trControl = trainControl(method = "cv", number = 3, classProbs = TRUE))
getTrainPerf(svmFit)
res <- data.frame(obs = y[-inTrain], predict(svmFit, testX, type = "prob"))
res$pred <- predict(svmFit, testX)
twoClassSummary(res, lev = levels(res$obs))
result <- res$Good
