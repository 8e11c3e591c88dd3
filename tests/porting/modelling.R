# Everyday modelling. Every variable is compared with R's, statement by statement.
suppressMessages(library(caret))
suppressMessages(library(foreach))
set.seed(3)
rows <- sample(nrow(iris), 60)
tr <- iris[rows, ]
te <- iris[-rows, ][1:20 * 4, ]

# Folds made inside the call, and the draws that follow
fit <- train(Species ~ ., tr, method = "lda",
             trControl = trainControl(method = "cv", index = createFolds(tr$Species, 3, returnTrain = TRUE)))
a <- fit$results$Accuracy
a <- runif(2)

# Seeds for each fit
seeds <- vector("list", 4)
for (i in 1:3) seeds[[i]] <- sample.int(1000, 2)
seeds[[4]] <- sample.int(1000, 1)
control <- trainControl(method = "cv", number = 3, seeds = seeds, savePredictions = TRUE)
fit_with <- function(method, ...) train(Species ~ ., data = tr, method = method, trControl = control, ...)
near <- fit_with("knn", tuneGrid = data.frame(k = c(3, 9)), preProcess = c("center", "scale"))
a <- near$results$Accuracy
a <- runif(2)
a <- nrow(merge(near$pred, near$bestTune))

# Several models at once
both <- predict(list(lda = fit, knn = near), te, type = "prob")
a <- Reduce("+", both) / length(both)
a <- class::knn(tr[, 1:4], te[, 1:4], tr$Species, k = 1)
a <- runif(2)
a <- foreach(column = 1:3, .combine = c) %do% mean(tr[, column])
a <- foreach(k = c(2, 4), .combine = rbind) %do% {
  line <- lm(Sepal.Length ~ Petal.Length, tr[1:(10 * k), ])
  data.frame(k = k, error = RMSE(predict(line, te), te$Sepal.Length))
}

# Importance tables keep R's order of rows
once <- trainControl(method = "none")
forest <- train(Species ~ ., tr, method = "rf", ntree = 10, trControl = once)
a <- rownames(varImp(forest)$importance)
a <- randomForest::importance(forest$finalModel)["Petal.Length", 1]
a <- forest$finalModel$err.rate[10, "OOB"]
a <- rownames(varImp(near)$importance)
tree <- train(Sepal.Width ~ ., tr, method = "rpart", tuneGrid = data.frame(cp = 0.01), trControl = once)
a <- rownames(varImp(tree)$importance)
scores <- confusionMatrix(predict(fit, te), te$Species, dnn = c("guess", "truth"))
a <- as.data.frame(scores$table)
a <- data.frame(t(scores$overall))
curve <- pROC::roc(tr$Species == "virginica", -tr$Sepal.Length, quiet = TRUE)
a <- as.numeric(pROC::ci.auc(curve))

# Principal components
pca <- prcomp(tr[, 1:4], scale. = TRUE)
a <- pca$sdev^2 / sum(pca$sdev^2)
a <- data.frame(pca$x[, 1:2], Species = tr$Species)
a <- predict(pca, te)
a <- predict(prcomp(tr[, 1:3]), te)[, 1]

# Joins and labels
left <- data.frame(size = c(2, 5, 1), key = c("b", "A", "c"), n = 1:3)
right <- data.frame(name = c("c", "b", "d"), n = c(7, 8, 9))
a <- merge(left, right, by.x = "key", by.y = "name")
a <- merge(left, right, by.x = "key", by.y = "name", all = TRUE)
a <- dplyr::left_join(left, right, by = c("key" = "name"))
a <- dplyr::inner_join(left, right, by = dplyr::join_by(key == name))
a <- within(left, { twice <- size * 2; more <- twice + n })
a <- forcats::fct_recode(te$Species, other = "setosa", other = "virginica")
a <- plyr::revalue(te$Species, c(setosa = "small"))
a <- plyr::mapvalues(left$key, c("b", "c"), c("x", "y"))
a <- c("u", "v", "w")[te$Species]
a <- ifelse(te$Sepal.Width > 3, te$Species, 0)
a <- ifelse(both$lda > 0.5, 1, 0)
a <- cut(te$Sepal.Width, c(-Inf, 2.5, 3, Inf))
a <- dplyr::ntile(te$Sepal.Width, 3)
a <- sprintf("%.2f cm", te$Sepal.Width)
a <- Filter(is.numeric, te)
a <- dplyr::sample_n(dplyr::group_by(tr, Species), 2)
a <- near$results[rownames(near$bestTune), "Kappa"]
a <- unname(coef(lm(tr$Sepal.Width ~ tr$Petal.Width)))
n <- 0
repeat {
  n <- n + 1
  if (n > 2) break
}

# A snapshot cannot follow the split
kept <- embed(tr$Sepal.Width, 2)
fixed <- embed(iris$Sepal.Width, 2)
