library(rpart)
library(caret)
plots <- read.csv("../data/field_plots.csv", stringsAsFactors = TRUE)
plots <- plots[complete.cases(plots), -1]
rmse <- function(actual, predicted) {
  # root of the mean squared error
  err <- actual - predicted
  return(sqrt(mean(err^2)))
}
set.seed(11)
k <- 4
folds <- sample(rep(1:k, length.out = nrow(plots)))
errors <- matrix(NA, k, 2)
oof <- rep(NA, nrow(plots))
for (j in 1:k) {
  tr <- plots[folds != j, ]
  te <- plots[folds == j, ]
  m1 <- lm(yield ~ . - blight, data = tr)
  m2 <- rpart(yield ~ ., data = tr)
  p1 <- predict(m1, te)
  p2 <- predict(m2, te)
  errors[j, 1] <- rmse(te$yield, p1)
  errors[j, 2] <- rmse(te$yield, p2)
  oof[folds == j] <- (p1 + p2) / 2
  cat(sprintf("fold %d: %.3f\n", j, errors[j, 1]))
}
apply(errors, 2, mean)
result <- oof
