data(Boston, package = "MASS")
library(SuperLearner)
outcome = Boston$medv
data = subset(Boston, select = -medv)
set.seed(1)
train_obs = sample(nrow(data), 120)
x_train = data[train_obs, ]
x_holdout = data[-train_obs, ]
outcome_bin = as.numeric(outcome > 22)
y_train = outcome_bin[train_obs]
y_holdout = outcome_bin[-train_obs]
table(y_train, useNA = "ifany")
SL.ridge = function(...) {
  SL.glmnet(..., alpha = 0, nfolds = 3)
}
set.seed(1)
sl = SuperLearner(Y = y_train, X = x_train, family = binomial(), cvControl = list(V = 3),
                  SL.library = list("SL.mean", "SL.ridge", c("SL.glm", "screen.corP")))
sl
sl$cvRisk[which.min(sl$cvRisk)]
sl$times$everything
pred = predict(sl, x_holdout, onlySL = TRUE)
str(pred)
summary(pred$library.predict)
cv_sl = CV.SuperLearner(Y = y_train, X = x_train, family = binomial(), V = 3,
                        innerCvControl = list(list(V = 2)), SL.library = c("SL.mean", "SL.rpart"))
summary(cv_sl)
table(simplify2array(cv_sl$whichDiscreteSL))
result <- pred$pred[, 1]
