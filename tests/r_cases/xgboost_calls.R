# xgboost's own two calls.
numbers <- function(frame) as.matrix(predictors(frame))
recorded <- function(fit, x) list(next_draw = runif(1), outputs = unname(predict(fit, x[1:5, ])))

calls <- function(data, objective) {
  frame <- case_data(data)
  x <- numbers(frame)
  label <- if (is.factor(frame$y)) as.integer(frame$y) - 1 else frame$y
  settings <- list(objective = objective, eta = 0.2, subsample = 0.7, lambda = 3, nthread = 1)
  if (nlevels(frame$y) > 2) settings$num_class <- nlevels(frame$y)
  set.seed(4)
  trained <- xgboost::xgb.train(settings, xgboost::xgb.DMatrix(x, label, nthread = 1), 10)
  trained <- recorded(trained, x)
  set.seed(4)
  plain <- xgboost::xgboost(x, frame$y, learning_rate = 0.2, subsample = 0.7, reg_lambda = 3, nthreads = 1)
  list(xgb.train = trained, xgboost = recorded(plain, x))
}

list(
  cars = calls("cars", "reg:squarederror"), pima = calls("pima", "binary:logistic"),
  iris = calls("iris", "multi:softprob")
)
