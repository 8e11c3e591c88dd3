# Every wrapper and screener of SuperLearner, in both families, on numbers and with factors.
source(file.path(case_folder, "_sl.R"), local = TRUE)

short_gbm <- function(...) SL.gbm(..., gbm.trees = 200, shrinkage = 0.05, n.cores = 1, n.minobsinnode = 4)
# The wrapper needs Bioconductor's genefilter, so base R's test stands in for that package's.
screen.ttest <- function(Y, X, family, rank = 2, ...) {
  stopifnot(family$family == "binomial")
  rank(sapply(X, function(x) t.test(x ~ Y, var.equal = TRUE)$p.value)) <= rank
}
screen.forest3 <- function(...) screen.randomForest(..., nVar = 3, ntree = 100)

wrappers <- c(paste0("SL.", c(
  "glm", "glm.interaction", "lm", "glmnet", "randomForest", "ranger", "xgboost", "nnet", "rpart",
  "rpartPrune", "knn", "ipredbagg", "lda", "qda", "ksvm", "svm", "earth", "gam", "bayesglm",
  "step", "step.forward", "step.interaction", "stepAIC"
)), "short_gbm")
screeners <- paste0("screen.", c("corP", "corRank", "glmnet", "randomForest", "forest3", "ttest"))

runs <- list()
for (family in c("gaussian", "binomial")) {
  for (wrapper in wrappers) {
    runs[[paste(wrapper, family)]] <- sl_run(family, c("SL.mean", wrapper), obsWeights = rows$w)
  }
  for (screener in screeners) {
    runs[[paste(screener, family)]] <- sl_run(family, list("SL.mean", c("SL.glm", screener)))
  }
  runs[[paste("factors", family)]] <- sl_run(family, wrappers, columns = with_factors)
}
list(rows = rows, new_rows = new_rows, runs = runs)
