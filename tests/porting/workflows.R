# Ways to fit a model and to read it. Every variable is compared with R's, statement by statement.
library(dplyr)
library(tidyr)
library(purrr)
library(tibble)
raw <- read.csv("../scripts/data/churn.csv", na.strings = c("NA", ""))
h0 <- read.csv("../scripts/data/house_sales.csv", stringsAsFactors = TRUE)
set.seed(1)
d <- raw[sample(nrow(raw), 5), ]
h <- h0[sample(nrow(h0), 50), ]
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
library(SuperLearner)
library(randomForest)
library(rpart)
library(glmnet)
library(recipes)
cc <- na.omit(read.csv("../scripts/data/churn.csv", stringsAsFactors = TRUE))[1:150, -1]
cc$churn <- factor(cc$churn, labels = c("no", "yes"))
i <- createDataPartition(cc$churn, p = .6, list = FALSE)
tr <- cc[i, ]
te <- cc[-i, ]
a <- createDataPartition(cc$churn, p = .6)$Resample1
a <- unlist(createDataPartition(cc$churn, p = .6))
a <- cc[a, ]
a <- cc$churn %>% createDataPartition(p = .8, list = FALSE)
a <- cc[-a[, 1], ]
ctrl <- trainControl(method = "cv", number = 3, classProbs = TRUE, savePredictions = "final", summaryFunction = twoClassSummary)
g <- train(churn ~ ., tr, method = "glm", family = binomial(link = "logit"), trControl = ctrl, metric = "ROC")
k <- train(churn ~ ., tr, method = "knn", trControl = ctrl, metric = "ROC", tuneLength = 2, preProc = c("center", "scale"))
rf <- train(churn ~ ., tr, method = "rf", ntree = 10, trControl = ctrl, metric = "ROC", tuneLength = 2, importance = TRUE, proximity = FALSE)
rp <- train(churn ~ ., tr, method = "rpart", trControl = ctrl, metric = "ROC", control = rpart.control(minsplit = 5))
gb <- train(churn ~ ., tr, method = "gbm", distribution = "bernoulli", verbose = FALSE, trControl = ctrl, metric = "ROC", tuneLength = 1)
gn <- train(churn ~ ., tr, method = "glmnet", trControl = ctrl, metric = "ROC", tuneLength = 2)
l <- train(log(Sale.Price) ~ ., num, method = "lm", trControl = trainControl("cv", 3), tuneGrid = expand.grid(intercept = TRUE))
fiveStats <- function(...) c(twoClassSummary(...), defaultSummary(...))
b <- train(churn ~ ., tr, method = "lda", metric = "ROC", trControl = trainControl("cv", 3, classProbs = TRUE, summaryFunction = fiveStats))
a <- b$results$Kappa
f1 <- function(data, lev = NULL, model = NULL) { f1_val <- MLmetrics::F1_Score(y_pred = data$pred, y_true = data$obs, positive = lev[1]); c(F1 = f1_val) }
b <- train(churn ~ ., tr, method = "lda", metric = "F1", trControl = trainControl("cv", 3, summaryFunction = f1))
a <- b$results$F1
mape <- function(data, lev = NULL, model = NULL) { out <- mean(abs((data$obs - data$pred) / data$obs)); names(out) <- "MAPE"; out }
b <- train(Sale.Price ~ ., num, method = "lm", metric = "MAPE", maximize = FALSE, trControl = trainControl("cv", 3, summaryFunction = mape))
a <- b$results$MAPE
four <- function(data, lev = levels(data$obs), model = NULL) { ak <- postResample(data[, "pred"], data[, "obs"]); out <- c(ak, sensitivity(data[, "pred"], data[, "obs"], lev[1])); names(out)[3] <- "Sens"; out }
b <- train(churn ~ ., tr, method = "lda", metric = "Sens", trControl = trainControl("cv", 3, summaryFunction = four))
a <- b$results$Sens
b <- train(as.factor(churn) ~ ., data = tr[, -1], "lda", trControl = ctrl)
a <- b$results$ROC
b <- tr %>% train(churn ~ ., data = ., method = "lda", trControl = ctrl)
a <- b$results$ROC
b <- train(churn ~ ., tr, method = "lda", subset = tenure > 5, trControl = ctrl)
a <- b$results$ROC
b <- train(churn ~ ., cc, method = "lda", subset = i, trControl = ctrl)
a <- b$results$ROC
b <- train(churn ~ ., tr, method = "glm", weights = tenure, trControl = ctrl)
a <- b$results$ROC
b <- train(churn ~ ., tr, method = "knn", tuneGrid = k$bestTune, trControl = trainControl(method = "none"))
a <- predict(b, te)
b <- train(churn ~ ., tr, method = "rf", ntree = 5, tuneGrid = data.frame(.mtry = sqrt(ncol(tr))), trControl = trainControl(method = "oob"))
a <- predict(b, te)
b <- train(churn ~ ., tr, method = "glmnet", tuneGrid = data.frame(alpha = 1, lambda = gn$bestTune$lambda), trControl = ctrl)
a <- predict(b, te)
b <- train(churn ~ ., tr, method = "knn", tuneLength = 2, trControl = trainControl(method = "cv", number = 3, selectionFunction = "oneSE", preProcOptions = list(thresh = 0.8), timingSamps = 0), preProcess = "pca")
a <- predict(b, te)
b <- do.call(train, list(form = churn ~ ., data = tr, method = "lda", trControl = ctrl))
a <- predict(b, te)
a <- predict(g$finalModel, type = "response")
a <- g$finalModel$fitted.values
a <- predict(l$finalModel, num)
a <- summary(g)$coefficients[, 4]
a <- summary(l)$r.squared
a <- l$finalModel$residuals
a <- resid(l)
a <- fitted(l)
a <- exp(cbind(OR = coef(g$finalModel), confint.default(g$finalModel)))
a <- as.matrix(coef(gn$finalModel, gn$bestTune$lambda))
a <- rownames(a)[a[, 1] != 0]
a <- coef(gn$finalModel, s = gn$finalModel$lambdaOpt)[, 1]
a <- summary(gb, plotit = FALSE)
a <- k$results[which.max(k$results$ROC), ]
a <- k$results %>% filter(k == max(k)) %>% pull(ROC)
a <- k$results[k$results$k == k$bestTune$k, "ROC"]
a <- k$bestTune[[1]]
a <- as.numeric(k$bestTune)
a <- k$bestTune[1, "k"]
a <- k$finalModel$k
a <- rf$finalModel$mtry
a <- rf$finalModel$confusion
a <- k$modelType
a <- k$coefnames
a <- k$trainingData$.outcome
a <- k$resample$ROC
a <- getTrainPerf(k)$TrainROC
a <- k$pred %>% arrange(rowIndex) %>% pull(yes)
a <- k$pred %>% group_by(Resample) %>% summarise(acc = mean(pred == obs))
a <- confusionMatrix(k$pred$pred, k$pred$obs)$overall[["Kappa"]]
a <- confusionMatrix(k)$table
a <- confusionMatrix.train(k, norm = "none")$table
a <- confusionMatrix(table(predict(k, te), te$churn))$overall[1]
a <- te %>% mutate(p = predict(k, te)) %>% with(confusionMatrix(p, churn)) %>% .$byClass %>% .["F1"]
a <- oneSE(k$results, "ROC", num = 3, maximize = TRUE)
a <- tolerance(k$results, metric = "ROC", tol = 2, maximize = TRUE)
a <- best(k$results, "ROC", maximize = TRUE)
a <- varImp(rf)$importance %>% as.data.frame() %>% rownames_to_column() %>% arrange(desc(yes)) %>% head(3) %>% pull(rowname)
a <- varImp(g, scale = FALSE)[[1]]
a <- filterVarImp(tr[, 5:8], tr$churn)
a <- predict(k, te, type = "prob")[["yes"]]
a <- predict(k, te, "prob")[2]
a <- cbind(te, predict(k, te, type = "prob"), pred = predict(k, te))
a <- k %>% predict(te) %>% as.character()
ts <- data.frame(obs = te$churn, predict(k, te, type = "prob"), pred = predict(k, te))
a <- twoClassSummary(ts, lev = levels(ts$obs))
te2 <- te
te2$pr <- predict(k, te, type = "prob")
a <- te2$pr$yes
a <- te2$pr[, 2]
pr <- predict(g, te, type = "prob")$yes
r <- roc(te$churn, pr, percent = FALSE, ci = TRUE, smooth = FALSE, algorithm = 2)
a <- r$auc[1]
a <- as.numeric(r$ci)
a <- r$thresholds[which.max(r$sensitivities + r$specificities)]
a <- coords(r, "best", ret = c("threshold", "sensitivity"))[1, 1]
a <- auc(roc(response = te$churn, predictor = pr))[[1]]
a <- as.numeric(ci.auc(te$churn, pr))
a <- ModelMetrics::auc(te$churn, pr)
a <- MLmetrics::LogLoss(pr, as.numeric(te$churn) - 1)
a <- MLmetrics::MAPE(x, y) + MLmetrics::RMSE(x, y) + MLmetrics::R2_Score(x, y)
ro <- ROCR::prediction(pr, te$churn)
pf <- ROCR::performance(ro, "tpr", "fpr")
a <- pf@alpha.values[[1]][which.max(pf@y.values[[1]] - pf@x.values[[1]])]
a <- unlist(slot(ROCR::performance(ro, "auc"), "y.values"))
a <- max(ROCR::performance(ro, "acc")@y.values[[1]])
rs <- resamples(list(g = g, k = k, rf = rf))
a <- rs$values[, "g~ROC"]
a <- summary(rs)$statistics$ROC[, "Mean"]
a <- summary(rs, metric = "ROC")$statistics[[1]]
a <- as.matrix(rs, metric = "ROC")
a <- as.data.frame(rs)
a <- colMeans(rs$values[, grep("ROC", names(rs$values))])
pp <- preProcess(tr[, 5:8], method = c("center", "scale", "pca"), thresh = .9)
a <- predict(pp, te[, 5:8])
a <- pp$rotation
a <- predict(preProcess(h, method = "knnImpute"), h)
a <- predict(preProcess(num, method = "range", rangeBounds = c(-1, 1)), num)
a <- data.frame(predict(dummyVars("~ .", data = tr, fullRank = TRUE, levelsOnly = FALSE), newdata = tr))
a <- nearZeroVar(tr)
a <- if (length(a) > 0) tr[, -a] else tr
a <- upSample(x = tr[, -9], y = tr$churn, yname = "churn")
a <- class2ind(tr$plan)
ml <- caretList(churn ~ ., tr, trControl = ctrl, methodList = c("glm", "rpart"), metric = "ROC")
a <- sapply(ml, function(m) max(m$results$ROC))
a <- map_dfr(ml, getTrainPerf, .id = "m")
a <- sapply(ml, predict, newdata = te)
a <- do.call(rbind, lapply(ml, getTrainPerf))
a <- predict(ml, te)
a <- cor(a)
a <- rowMeans(predict(ml, newdata = te, verbose = FALSE))
a <- predict(ml, te)$glm
a <- as.matrix(predict(ml, te)) %*% c(.5, .5)
a <- predict(ml)
a <- predict(ml, te, excluded_class_id = 0L)
a <- summary(ml)$results
m2 <- list(g = g, k = k)
class(m2) <- "caretList"
a <- predict(m2, te)
m2 <- ml
m2$k <- k
m2[["rpart"]] <- NULL
a <- names(m2)
m2 <- c(ml, k)
a <- length(m2)
m2 <- c(g, k)
a <- names(m2)
specs <- list()
for (nm in c("lda", "glm")) specs[[nm]] <- caretModelSpec(method = nm)
m2 <- caretList(x = tr[, 5:8], y = tr$churn, trControl = ctrl, tuneList = specs)
a <- names(m2)
en <- caretEnsemble(ml)
a <- en$ens_model$finalModel$model_weights
a <- en$error$ROC
a <- varImp(en)
a <- varImp(en, newdata = te)
a <- summary(en)$results
a <- predict(en, te, se = TRUE)
a <- predict(en)
a <- predict(en, te)[, 2]
a <- as.data.frame(predict(en, te))[, "yes"]
a <- as.matrix(predict(en, te))[, 2]
a <- unlist(predict(en, te)[, 2], use.names = FALSE)
a <- ifelse(predict(en, te)[, "yes"] > .5, "yes", "no")
a <- factor(a)
a <- factor(colnames(predict(en, te))[apply(predict(en, te), 1, which.max)])
a <- roc(te$churn, predict(en, te)$yes)$auc
a <- en$ens_model$pred$yes
a <- extractMetric(en)
ggplot2::autoplot(en)
mr <- caretList(Sale.Price ~ ., num, trControl = trainControl("cv", 3, savePredictions = "final"), methodList = c("lm", "knn"))
sr <- caretStack(mr, method = "lm")
pq <- predict(sr, num)
a <- postResample(pq$pred, y)
a <- sqrt(mean((unlist(pq) - y)^2))
a <- data.frame(id = hc$Id, price = pq)
a <- cbind(num, pq)
a <- exp(pq / 1e6)
a <- as.numeric(unlist(pq))
a <- pq[[1]]
a <- cor(pq, y)
a <- num
a$p <- pq
a <- num %>% mutate(p = predict(sr, .)$pred)
a <- sapply(predict(mr, num), RMSE, obs = y)
a <- apply(predict(mr, num), 2, function(q) postResample(q, y))
Y <- as.numeric(tr$churn) - 1
X <- tr[, 5:8]
sl <- SuperLearner(Y, X, family = binomial(), SL.library = c("SL.mean", "SL.glm"), cvControl = SuperLearner.CV.control(V = 3L), control = list(saveFitLibrary = TRUE))
a <- cbind(sl$cvRisk, sl$coef)
a <- names(which.min(sl$cvRisk))
a <- sl$library.predict[, which.min(sl$cvRisk)]
a <- sl$Z %*% sl$coef
a <- predict(sl)$pred
a <- predict(sl, newdata = transform(X, tenure = 1))[[1]]
a <- predict(sl, X %>% mutate(tenure = 0), type = "response")$pred %>% as.numeric()
a <- sl$errorsInCVLibrary
a <- nnls::nnls(sl$Z, Y)$x
a <- data.frame(y = Y, p = sl$SL.predict)
a <- confusionMatrix(as.factor(ifelse(sl$SL.predict >= .5, 1, 0)), as.factor(Y))$overall
cs <- CV.SuperLearner(Y, X, V = 3, family = binomial(), SL.library = c("SL.mean", "SL.glm"), method = "method.NNloglik", innerCvControl = list(list(V = 2)))
a <- summary(cs)$Table$Ave
a <- sapply(cs$AllSL, function(s) s$coef)
a <- cvAUC::cvAUC(cs$SL.predict, Y, folds = cs$folds)$cvAUC
a <- cvAUC::ci.cvAUC(cs$SL.predict, Y, folds = cs$folds)$ci
a <- cvAUC::AUC(predictions = cs$SL.predict, labels = Y)
a <- unlist(cs$whichDiscreteSL)
a <- cs$V
plot(cs) + theme_bw()
screen.top2 <- function(..., rank = 2) screen.corRank(..., rank = rank)
s2 <- SuperLearner(Y, X, family = "binomial", SL.library = list(c("SL.glm", "All", "screen.top2"), "SL.mean"), env = environment())
a <- s2$coef
Q <- predict(sl)$pred[, 1]
H <- X$tenure / 50
dd <- data.frame(Y, Q, H)
a <- coef(glm(Y ~ -1 + H + offset(qlogis(Q)), family = binomial))
a <- coef(glm(Y ~ -1 + H, offset = qlogis(Q), data = dd, family = "binomial"))
a <- coef(glm(Y ~ 1, offset = qlogis(Q), weights = H, family = quasibinomial))
fl <- glm(Y ~ offset(qlogis(Q)), weights = H, data = dd, family = binomial)
a <- predict(fl, type = "response")
a <- coef(lm(Y ~ H, weights = 1 / Q, data = dd))[2]
a <- predict(glm(Y ~ 1, family = binomial, data = dd), type = "response")
a <- predict(glm(Y ~ ., family = binomial, data = X), type = "response")
gl <- glm(churn ~ tenure * plan, binomial, tr)
a <- fitted(gl)
a <- predict(gl)
a <- deviance(gl)
a <- logLik(gl)
a <- residuals(gl, type = "deviance")
a <- 1 - gl$deviance / gl$null.deviance
a <- sqrt(diag(vcov(gl)))
l0 <- lm(Sale.Price ~ 1, num)
l1 <- lm(Sale.Price ~ ., num)
a <- confint(l1)
a <- cooks.distance(l1)
a <- rstandard(l1)
a <- hatvalues(l1)
a <- predict(l1, num, interval = "prediction")
s3 <- stats::step(l0, scope = list(lower = l0, upper = l1), direction = "forward", trace = 0)
a <- coef(s3)
s3 <- stats::step(l0, scope = formula(l1), direction = "both", trace = 0)
a <- coef(s3)
a <- recipe(churn ~ ., tr) %>% step_center(tenure:usage_gb) %>% prep() %>% bake(te, all_predictors())
rows <- sample(length(Y), 60)
a <- unname(coef(glm(Y[rows] ~ ., data = X[rows, ], family = binomial)))
a <- unname(coef(lm(y[1:20] ~ x[1:20])))
given <- split(seq_along(Y), rep(1:3, length.out = length(Y)))
a <- SuperLearner(Y, X, SL.library = c("SL.mean", "SL.glm"), cvControl = list(V = 3, validRows = given))$cvRisk
a <- merge(k$bestTune, k$results)[, c("ROC", "Sens")]
a <- summary(gb, plotit = FALSE)$var[1]
a <- te %>% group_by(plan) %>% summarise(share = mean(plan == "Pro" & tenure > 9))
