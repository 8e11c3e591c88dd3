library(caret)
library(doParallel)
cars <- mtcars
cars$am <- factor(cars$am, labels = c("auto", "manual"))
cars <- transform(cars, power = hp / wt)
mapeSummary <- function(data, lev = NULL, model = NULL) {
  out <- mean(abs((data$obs - data$pred) / data$obs)) * 100
  names(out) <- "MAPE"
  out
}
registerDoSEQ()
start <- Sys.time()
set.seed(825)
ctrl <- trainControl(method = "LGOCV", number = 4, p = 0.8, summaryFunction = mapeSummary)
form <- as.formula(paste("mpg ~", paste(setdiff(names(cars), c("mpg", "carb")), collapse = " + ")))
fit <- train(form, data = cars, method = "pls", tuneLength = 3, metric = "MAPE", maximize = FALSE, trControl = ctrl)
Sys.time() - start
fit$results[which.min(fit$results$MAPE), ]
cat("components:", fit$bestTune$ncomp, "\n")
new <- cars[c("Mazda RX4", "Valiant", "Fiat 128"), ]
result <- predict(fit, new)
