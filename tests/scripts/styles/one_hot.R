library(caret)
library(magrittr)
lots <- read.csv("../data/coffee_lots.csv", na.strings = c("NA", "?"))
lots %<>% subset(!is.na(moisture) & defects < 8, select = -lot)
lots$season <- NULL
lots$high <- cut(lots$density, breaks = c(-Inf, 680, 720, Inf), labels = c("low", "mid", "high"))
lots$grade <- factor(ifelse(lots$grade == "specialty", "top", "rest"), levels = c("top", "rest"))
lots$code <- sapply(strsplit(lots$process, ""), function(ch) length(unique(ch)))
dmy <- dummyVars(" ~ .", data = lots[, setdiff(names(lots), "grade")], fullRank = T)
enc <- data.frame(predict(dmy, newdata = lots))
enc <- predict(preProcess(enc, method = "knnImpute"), enc)
enc <- cbind(enc, grade = lots$grade)
set.seed(9)
rows <- createDataPartition(enc$grade, p = .7, list = FALSE)
fit <- train(grade ~ ., enc[rows, ], method = "gbm", verbose = FALSE, metric = "ROC",
             tuneGrid = expand.grid(interaction.depth = 1:2, n.trees = (1:2) * 15, shrinkage = 0.1, n.minobsinnode = 5),
             trControl = trainControl("cv", 3, classProbs = TRUE, summaryFunction = twoClassSummary))
head(fit$results[order(-fit$results$ROC), c("n.trees", "ROC")])
probs <- predict(fit, enc[-rows, ], type = "prob")
r <- pROC::roc(response = enc$grade[-rows], predictor = probs$top, levels = rev(levels(enc$grade)))
r$auc
result <- probs$top
