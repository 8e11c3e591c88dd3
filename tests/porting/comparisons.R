# Controls, loops over models and tables of their scores. Every variable is compared with R's,
# statement by statement.
library(dplyr)
library(tidyr)
library(purrr)
library(tibble)
raw <- read.csv("../scripts/data/churn.csv", na.strings = c("NA", ""))
h0 <- read.csv("../scripts/data/house_sales.csv", stringsAsFactors = TRUE)
set.seed(1)
d <- raw[sample(nrow(raw), 5), ]
h <- h0[sample(nrow(h0), 20), ]
hc <- na.omit(h)
num <- hc[, c(3:7, 10)]
x <- hc$Living.Area
y <- hc$Sale.Price
f <- hc$District
p <- runif(nrow(hc))
m <- as.matrix(num)
library(caret)
library(caretEnsemble)
library(pROC)
library(rpart)
cc <- na.omit(read.csv("../scripts/data/churn.csv", stringsAsFactors = TRUE))[1:150, -1]
cc$churn <- factor(cc$churn, labels = c("no", "yes"))
i <- createDataPartition(cc$churn, p = .6, list = FALSE)
tr <- cc[i, ]
te <- cc[-i, ]
ctrl <- trainControl(method = "cv", number = 3, classProbs = TRUE, savePredictions = "final", summaryFunction = twoClassSummary)
c2 <- ctrl
c2$index <- createFolds(tr$churn, 3, returnTrain = TRUE)
c2$savePredictions <- TRUE
g <- train(churn ~ ., tr, method = "glm", trControl = c2)
a <- g$results$ROC
a <- nrow(g$pred)
c3 <- trainControl(method = "cv")
c3$number <- 3
c3[["classProbs"]] <- TRUE
c3$summaryFunction <- twoClassSummary
c3$verboseIter <- FALSE
k <- train(churn ~ ., tr, method = "knn", trControl = c3)
a <- k$results$ROC
a <- k$control$index[[1]]
a <- ctrl$number
c4 <- trainControl(index = g$control$index, method = "cv")
b <- train(churn ~ ., tr, method = "lda", trControl = c4)
a <- b$results$Accuracy
c5 <- trainControl(method = "cv", index = list(Fold1 = 1:70), indexOut = list(Fold1 = 71:nrow(tr)))
b <- train(churn ~ ., tr, method = "lda", trControl = c5)
a <- b$results$Accuracy
fo <- createFolds(tr$churn, 3)
c6 <- trainControl(method = "cv", index = lapply(fo, function(z) setdiff(seq_len(nrow(tr)), z)), indexOut = fo)
b <- train(churn ~ ., tr, method = "lda", trControl = c6)
a <- b$results$Accuracy
fid <- createFolds(tr$churn, 3, list = FALSE)
a <- tr[fid == 1, ]
a <- table(fid)
c7 <- trainControl(index = lapply(1:3, function(j) which(fid != j)))
b <- train(churn ~ ., tr, method = "lda", trControl = c7)
a <- b$results$Accuracy
sds <- c(lapply(1:3, function(j) sample.int(1000, 3)), list(sample.int(1000, 1)))
b <- train(churn ~ ., tr, method = "rf", ntree = 5, trControl = trainControl("cv", 3, seeds = sds))
a <- b$results$Accuracy
b <- train(churn ~ ., tr, method = "lda", trControl = trainControl("cv", 3, seeds = NA))
a <- b$results$Accuracy
b <- train(churn ~ ., tr, method = "rpart", parms = list(prior = c(.5, .5)), tuneGrid = data.frame(cp = 10^seq(-3, -1)), trControl = ctrl)
a <- b$results$ROC
b <- train(churn ~ ., tr, method = "rpart", parms = list(loss = matrix(c(0, 1, 3, 0), 2)), trControl = trainControl("cv", 3))
a <- b$results$Accuracy
b <- train(churn ~ ., tr, method = "rf", ntree = 5, classwt = c(no = 1, yes = 3), tuneGrid = expand.grid(mtry = 2^(1:2)), trControl = ctrl)
a <- b$results$ROC
b <- train(churn ~ ., tr, method = "glm", family = binomial, maxit = 100, trControl = ctrl)
a <- b$results$ROC
b <- train(churn ~ ., tr, method = "glm", control = list(maxit = 50), trControl = ctrl)
a <- b$results$ROC
b <- train(churn ~ (tenure + plan)^2, tr, method = "glm", trControl = ctrl, na.action = "na.omit", preProcess = NULL, tuneGrid = NULL)
a <- b$results$ROC
b <- caret::train(form = churn ~ ., data = tr, method = "ranger", num.trees = 10, num.threads = 1, tuneGrid = data.frame(mtry = 2, splitrule = "gini", min.node.size = 5), trControl = ctrl, importance = "permutation")
a <- b$finalModel$prediction.error
a <- b$bestTune$splitrule
b <- train(churn ~ ., tr, method = "knn", trControl = ctrl, tuneGrid = data.frame(k = seq(k$bestTune$k - 2, k$bestTune$k + 2, 2)))
a <- b$results$k
b <- train(churn ~ ., tr, method = "earth", glm = list(family = binomial), trControl = ctrl, tuneGrid = expand.grid(degree = 1, nprune = floor(seq(2, 10, length.out = 3))))
a <- b$results$ROC
b <- train(churn ~ ., tr, method = "glmnet", family = "binomial", standardize = FALSE, tuneLength = 2, trControl = ctrl)
a <- b$results[b$results$alpha == b$bestTune$alpha & b$results$lambda == b$bestTune$lambda, ]
a <- subset(b$results, lambda == min(lambda))$ROC
a <- with(b$results, lambda[which.max(ROC)])
a <- b$results[order(b$results$ROC, decreasing = TRUE), ][1, "lambda"]
a <- head(b$results[order(-b$results$ROC), ], 2)$lambda
a <- b$results %>% top_n(1, ROC) %>% pull(lambda)
a <- b$results %>% mutate(l = log(lambda)) %>% pull(l)
a <- b$results %>% group_by(alpha) %>% summarise(m = max(ROC))
a <- unlist(b$bestTune)["lambda"]
a <- b$results[as.integer(rownames(b$bestTune)), "ROC"]
a <- b$bestTune[, "lambda"]
a <- b$pred[order(b$pred$rowIndex), "yes"]
a <- tr$tenure[b$pred$rowIndex[order(b$pred$rowIndex)]]
oof <- numeric(nrow(tr))
oof[b$pred$rowIndex] <- b$pred$yes
a <- b$pred %>% arrange(rowIndex) %>% select(rowIndex, yes) %>% pull(rowIndex)
a <- sapply(split(b$pred, b$pred$Resample), function(z) mean(z$pred == z$obs))
a <- aggregate(yes ~ rowIndex, b$pred, mean)$yes
a <- tapply(b$pred$yes, b$pred$rowIndex, mean)
ggplot(varImp(g))
ggplot(k) + theme_bw()
pr <- predict(g, te, type = "prob")
cl <- predict(g, te)
a <- cl == te$churn
a <- mean(cl != te$churn)
a <- sum(cl == "yes" & te$churn == "yes")
a <- as.numeric(cl) - 1
a <- ifelse(cl == "yes", 1, 0)
a <- data.frame(id = rownames(te), cl)
a <- names(pr)[apply(pr, 1, which.max)]
a <- factor(levels(cl)[max.col(pr)], levels = levels(cl))
a <- levels(cl)[1 + (pr[, 2] > .3)]
a <- (pr + predict(k, te, type = "prob")) / 2
a <- 0.3 * pr$yes + 0.7 * predict(k, te, type = "prob")$yes
a <- relevel(cl, "yes")
a <- te[cl != te$churn, ]
a <- te[order(pr$yes, decreasing = TRUE)[1:10], ]
a <- cumsum(te$churn[order(-pr$yes)] == "yes") / sum(te$churn == "yes")
a <- cl[1]
a <- as.character(cl[1])
a <- as.numeric(cl[1])
a <- predict(g, te[1, ], type = "prob")$yes
a <- predict(g, te[1, ], type = "prob")[1, 2]
a <- predict(g, data.frame(plan = "Pro", contract = "Monthly", addon = "None", payment = "card", tenure = c(1, 5), monthly_fee = 50, support_calls = 1, usage_gb = mean(tr$usage_gb)), type = "prob")
nd <- te[rep(1, 5), ]
nd$tenure <- seq(1, 50, length.out = 5)
a <- predict(g, nd, type = "prob")[, 2]
nd <- te
nd$plan <- factor("Pro", levels = levels(te$plan))
a <- predict(g, nd, type = "prob")[, 2]
nd <- te
nd$plan[] <- "Pro"
nd <- te
nd$tenure <- sample(nd$tenure)
a <- predict(g, nd, type = "prob")[, 2]
nd <- te
nd[, "plan"] <- nd[sample(nrow(nd)), "plan"]
a <- predict(g, nd, type = "prob")[, 2]
nd <- te
levels(nd$plan) <- levels(tr$plan)
nd <- te
for (v in names(nd)[sapply(nd, is.factor)]) nd[[v]] <- factor(nd[[v]], levels = levels(tr[[v]]))
nd <- rbind(tr[1, ], te)[-1, ]
nd <- te
nd$p <- NA
nd$p[nd$tenure > 10] <- pr$yes[nd$tenure > 10]
nd <- cc
nd$p <- 0
nd[-i, "p"] <- pr$yes
nd$p[i] <- .5
nd <- cc
nd$set <- "test"
nd$set[i] <- "train"
nd <- cc
nd$fold <- sample(1:3, nrow(nd), TRUE)
a <- subset(nd, fold %in% (1:3)[-1])
allp <- factor(rep(NA, nrow(te)), levels = levels(cl))
allp[1:10] <- cl[1:10]
allp <- character(nrow(te))
allp[1:10] <- as.character(cl[1:10])
a <- c(as.character(cl), as.character(cl))
a <- c(cl, cl)
a <- rbind(pr, pr)
cm <- confusionMatrix(cl, te$churn, positive = "yes")
a <- cm$table[2, 2] / sum(cm$table[, 2])
a <- cm$table["yes", "no"]
a <- cm$table[4]
a <- prop.table(cm$table, 2)
a <- as.matrix(cm$table)
a <- cm[["overall"]][["Accuracy"]]
a <- cm[[3]][1]
a <- c(cm$overall[1:2], cm$byClass[c("Sensitivity", "F1")])
a <- c(acc = cm$overall[["Accuracy"]], cm$byClass["F1"])
a <- rbind(g = cm$overall[1:2], k = cm$overall[1:2])
a <- round(cbind(g = cm$byClass, k = cm$byClass), 3)
a <- as.list(cm$overall)$Kappa
a <- data.frame(as.list(cm$overall[1:2]))
a <- data.frame(m = c("a", "b"), rbind(postResample(cl, te$churn), postResample(cl, te$churn)))
a <- as.data.frame(t(postResample(cl, te$churn)))
a <- tibble(model = "g", acc = cm$overall[1]) %>% add_row(model = "k", acc = .5)
a <- tribble(~m, ~acc, "g", cm$overall[[1]], "k", .5)
a <- bind_rows(g = cm$overall, k = cm$overall, .id = "m")
a <- paste0(round(100 * cm$overall[1], 1), "%")
a <- format(round(cm$overall[1], 2), nsmall = 2)
a <- scales::percent(cm$overall[[1]])
ms <- list(glm = g, knn = k)
a <- sapply(ms, function(z) postResample(predict(z, te), te$churn))
a <- t(sapply(ms, function(z) { q <- confusionMatrix(predict(z, te), te$churn); c(q$overall["Accuracy"], q$byClass["Sensitivity"]) }))
a <- lapply(ms, predict, te) %>% lapply(confusionMatrix, te$churn) %>% sapply(function(z) z$overall[1])
a <- sapply(lapply(ms, getTrainPerf), `[[`, "TrainROC")
a <- sapply(ms, "[[", "method")
a <- map_chr(ms, "method")
a <- map(ms, predict, newdata = te, type = "prob") %>% map("yes") %>% as.data.frame()
a <- map(ms, ~ predict(.x, te)) %>% bind_cols()
a <- as.data.frame(lapply(ms, predict, te))
a <- apply(a, 1, function(r) ifelse(sum(r == "yes") >= 1, "yes", "no"))
a <- sapply(names(ms), function(z) mean(ms[[z]]$resample$ROC))
a <- vapply(ms, function(z) max(z$results$ROC), numeric(1))
a <- plyr::ldply(ms, getTrainPerf)
a <- get("g")$method
for (nm in c("lda", "glm")) assign(paste0("fit_", nm), train(churn ~ ., tr, method = nm, trControl = ctrl))
r1 <- data.frame()
for (j in seq_along(ms)) { r1[j, "m"] <- names(ms)[j]; r1[j, "roc"] <- max(ms[[j]]$results$ROC) }
r2 <- data.frame(m = character(), roc = double(), stringsAsFactors = FALSE)
for (nm in names(ms)) r2[nrow(r2) + 1, ] <- list(nm, max(ms[[nm]]$results$ROC))
r3 <- matrix(0, nrow(te), 2)
colnames(r3) <- names(ms)
for (nm in names(ms)) r3[, nm] <- predict(ms[[nm]], te, type = "prob")$yes
r4 <- NULL
for (z in ms) r4 <- cbind(r4, predict(z, te, type = "prob")$yes)
r5 <- setNames(numeric(2), names(ms))
for (nm in names(ms)) r5[nm] <- getTrainPerf(ms[[nm]])[, 1]
r6 <- vector("list", 2)
names(r6) <- names(ms)
for (j in 1:2) r6[[j]] <- predict(ms[[j]], te, type = "prob")$yes
r7 <- list()
r7$a <- pr$yes
r7[["b"]] <- pr$no
a <- as.data.frame(r7)
r8 <- 0
for (z in ms) r8 <- r8 + predict(z, te, type = "prob")[, 2] / length(ms)
bestm <- NULL
bs <- -Inf
for (z in ms) if (max(z$results$ROC) > bs) { bs <- max(z$results$ROC); bestm <- z }
a <- predict(bestm, te)
r10 <- list()
for (nm in c("lda", "glm")) { fit <- try(train(churn ~ ., tr, method = nm, trControl = ctrl), silent = TRUE); if (!inherits(fit, "try-error")) r10[[nm]] <- fit }
r11 <- sapply(c("lda", "glm"), function(nm) tryCatch(train(churn ~ ., tr, method = nm, trControl = ctrl), error = function(e) NULL), simplify = FALSE)
r11 <- r11[!sapply(r11, is.null)]
r11 <- Filter(Negate(is.null), r11)
a <- names(r11)
grids <- list(knn = data.frame(k = 3), lda = NULL)
r12 <- lapply(names(grids), function(nm) train(churn ~ ., tr, method = nm, tuneGrid = grids[[nm]], trControl = ctrl))
a <- r12[[1]]$results$ROC
cnt <- 0
bump <- function() cnt <<- cnt + 1
bump()
outer_fun <- function(z) { sq <- function(u) u^2; mean(sq(z)) }
a <- outer_fun(p)
pb <- txtProgressBar(0, 2)
for (j in 1:2) setTxtProgressBar(pb, j)
close(pb)
for (j in 1:2) { t1 <- Sys.time(); a <- mean(p) * j; print(difftime(Sys.time(), t1, units = "secs")); cat(format(Sys.time(), "%H"), "\n"); Sys.sleep(0) }
ml <- caretList(churn ~ ., tr, trControl = ctrl, tuneList = lapply(setNames(nm = c("lda", "glm")), function(z) caretModelSpec(method = z)))
a <- names(ml)
ml <- caretList(churn ~ ., tr, trControl = ctrl, tuneList = list(caretModelSpec("lda"), caretModelSpec("knn", preProcess = "pca", tuneGrid = data.frame(.k = 5))))
a <- names(ml)
names(ml) <- c("one", "two")
a <- predict(ml, te)
a <- predict(ml, te)[, .(one)]
a <- predict(ml, te)
a$avg <- rowMeans(a)
a[, obs := te$churn]
a <- predict(ml, te)[1:3, ]
a <- cor(sapply(ml, function(z) z$pred$yes[order(z$pred$rowIndex)]))
en <- caretEnsemble(ml, tuneLength = 1, excluded_class_id = 0L)
a <- predict(en, te)
st <- caretStack(all.models = ml, method = "glm", family = "binomial", trControl = trainControl(method = "none", classProbs = TRUE))
a <- predict(st, newdata = te, level = .9)$yes
a <- coef(st$ens_model$finalModel)[-1] / sum(coef(st$ens_model$finalModel)[-1])
a <- predict(st, te, return_class_only = TRUE) %>% confusionMatrix(te$churn) %>% .$overall
a <- predict(st, te) %>% mutate(obs = te$churn) %>% filter(yes > .5) %>% nrow()
a <- 1 - predict(st, te)[["no"]]
a <- predict(st, te)[, 2, drop = TRUE]
a <- as.numeric(predict(st, te)[, 2][[1]] > .5)
a <- as.vector(t(predict(st, te)[, "yes"]))
a <- predict(st$ens_model, predict(ml, te), type = "prob")
a <- max(en$ens_model$results$ROC)
a <- varImp(st$ens_model)$importance
a <- names(st$models)
a <- length(st$models)
forest <- randomForest::randomForest(churn ~ ., tr, ntree = 40)
a <- forest$votes
a <- as.numeric(forest$votes[, "yes"])
a <- forest$oob.times
net <- train(churn ~ ., tr, method = "glmnet", trControl = c2, tuneLength = 2)
a <- net$finalModel$tuneValue$lambda
a <- net$pred %>% semi_join(net$bestTune, by = c("alpha", "lambda")) %>% arrange(rowIndex) %>% pull(yes)
a <- net$results %>% anti_join(net$bestTune) %>% pull(lambda)
a <- semi_join(tr, data.frame(kind = "Pro"), by = c(plan = "kind"))
a <- signif(mean(tr$tenure), 3)
boost <- gbm::gbm(Sale.Price ~ ., data = na.omit(h0)[1:120, c(3:7, 10)], distribution = "gaussian", n.trees = 30, cv.folds = 2, n.cores = 1, train.fraction = .9)
a <- c(which.min(boost$cv.error), boost$train.error[3], min(boost$valid.error), boost$n.trees)
a <- boost$var.names
path <- glmnet::glmnet(m[, 1:5], y, lambda = c(30000, 10000, 1000))
a <- c(path$dev.ratio[2], path$df)
mars <- earth::earth(Sale.Price ~ ., num)
a <- c(mars$rsq, mars$grsq, mars$gcv, mars$rss)
a <- as.vector(mars$coefficients)
fisher <- MASS::lda(plan ~ tenure + usage_gb, tr)
a <- fisher$prior
a <- fisher$counts
a <- fisher$means
a <- abs(fisher$scaling)
logits <- nnet::multinom(plan ~ tenure, tr, trace = FALSE)
a <- fitted(logits)
a <- summary(logits)$coefficients / summary(logits)$standard.errors
a <- as.vector(fitted(nnet::multinom(churn ~ tenure, tr, trace = FALSE)))
fast <- ranger::ranger(churn ~ ., tr, num.trees = 10)
a <- c(fast$num.trees, fast$mtry, fast$min.node.size)
a <- ipred::bagging(churn ~ tenure + usage_gb, tr, nbagg = 12, coob = TRUE)$err
logit <- glm(churn ~ tenure, binomial, tr)
a <- c(logit$df.residual, logit$linear.predictors)
band <- predict(logit, te, se.fit = TRUE)
a <- plogis(band$fit + 2 * band$se.fit)
line <- lm(Sale.Price ~ Living.Area, hc)
a <- c(sigma(line), summary(line)$fstatistic, predict(line, hc, se.fit = TRUE)$se.fit)
curve <- ROCR::performance(ROCR::prediction(band$fit, te$churn), "tpr", "fpr")
a <- max(attr(curve, "y.values")[[1]] - attr(curve, "x.values")[[1]])
a <- as.matrix(confusionMatrix(predict(net, te), te$churn))
a <- net$finalModel$xNames
every <- train(churn ~ ., tr, method = "glmnet", tuneLength = 2, trControl = trainControl("cv", 2, returnResamp = "all"))
a <- aggregate(Accuracy ~ alpha + lambda, every$resample, mean)
grown <- list(NA)
for (j in 1:3) grown[[j]] <- data.frame(j = j, top = max(x) / j)
a <- bind_rows(grown)
boxes <- xgboost::xgb.DMatrix(m[, 1:5], label = as.numeric(y > median(y)))
a <- predict(xgboost::xgb.train(list(objective = "binary:logistic", min_child_weight = 0, nthread = 1), boxes, 3), boxes)
boost <- gbm::gbm(plan ~ tenure + monthly_fee, data = tr, distribution = "multinomial", n.trees = 5)
layers <- predict(boost, te, n.trees = 5, type = "response")
a <- colnames(layers)[apply(layers, 1, which.max)]
a <- layers[, , 1]
a <- layers[, "Pro", 1]
one <- glmnet::glmnet(m[, 1:5], y, lambda = 20000)
a <- c(unname(one$a0), as.vector(one$beta))
a <- data.frame(name = coef(one)@Dimnames[[1]][coef(one)@i + 1], value = coef(one)@x)
a <- randomForest::randomForest(tenure ~ ., tr, ntree = 30)$rsq[30]
fast <- ranger::ranger(dependent.variable.name = "churn", data = tr, num.trees = 30)
a <- sum(diag(fast$confusion.matrix))
target <- "tenure"
a <- ranger::ranger(dependent.variable.name = target, data = tr, num.trees = 30)$prediction.error
