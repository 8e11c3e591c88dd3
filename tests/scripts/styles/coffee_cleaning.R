library(caret)
coffee <- read.csv("../data/coffee_lots.csv", na.strings = c("NA", "?"), stringsAsFactors = TRUE)
colSums(is.na(coffee))
rownames(coffee) <- coffee$lot
coffee <- coffee[, !(names(coffee) %in% c("lot", "season"))]
for (i in 1:ncol(coffee)) {
  if (is.numeric(coffee[, i])) {
    coffee[is.na(coffee[, i]), i] <- mean(coffee[, i], na.rm = TRUE)
  }
}
coffee <- na.omit(coffee)
nums <- sapply(coffee, is.numeric)
high <- findCorrelation(cor(coffee[, nums]), cutoff = 0.9)
print(high)
set.seed(42)
ind <- sample(2, nrow(coffee), replace = TRUE, prob = c(0.7, 0.3))
tr <- coffee[ind == 1, ]
te <- coffee[ind == 2, ]
fit <- train(grade ~ ., data = tr, method = "multinom", trace = FALSE, preProc = c("center", "scale"),
             trControl = trainControl(method = "cv", number = 3), tuneLength = 2)
tab <- table(predict(fit, te), te$grade)
1 - sum(diag(tab)) / sum(tab)
result <- predict(fit, te, type = "prob")[, 1]
