# Ways of writing a call that are common in published scripts.
library(caret)
cars <- case_data("cars")
holes <- cars
holes$wt[c(2, 9)] <- NA
folds <- trainControl("cv", 3)
run <- function(model) {
  set.seed(1)
  list(rmse = model$results$RMSE, next_draw = runif(1))
}
list(
  linout = run(train(y ~ wt, cars, method = "nnet",
    linout = 1, trace = FALSE, maxit = 5, tuneLength = 1, trControl = folds
  )),
  proximity = run(train(y ~ ., cars,
    method = "rf", ntree = 9, proximity = TRUE, tuneLength = 1, trControl = folds
  )),
  exclude = run(train(y ~ wt, holes, method = "lm", na.action = na.exclude, trControl = folds)),
  inline_folds = run(train(y ~ wt, cars, method = "lm",
    trControl = trainControl(index = createFolds(cars$y, 3, returnTrain = TRUE))
  ))
)
