# Every wrapper and screener of SuperLearner, in both families, on numbers and with factors.
source(file.path(case_folder, "_sl.R"), local = TRUE)

short_gbm <- function(...) SL.gbm(..., gbm.trees = 200, shrinkage = 0.05, n.cores = 1, n.minobsinnode = 4)
# The wrapper needs Bioconductor's genefilter, so base R's test stands in for that package's.
screen.ttest <- function(Y, X, family, rank = 2, ...) {
  stopifnot(family$family == "binomial")
  rank(sapply(X, function(x) t.test(x ~ Y, var.equal = TRUE)$p.value)) <= rank
}
# On these rows two of earth's products with a dummy tie exactly, and R's rounding picks one.
additive_earth <- function(...) SL.earth(..., degree = 1)
screen.forest3 <- function(...) screen.randomForest(..., nVar = 3, ntree = 100)

wrappers <- c(paste0("SL.", c(
  "glm", "glm.interaction", "lm", "glmnet", "randomForest", "ranger", "xgboost", "nnet", "rpart",
  "rpartPrune", "knn", "ipredbagg", "lda", "qda", "ksvm", "svm", "earth", "gam", "bayesglm",
  "step", "step.forward", "step.interaction", "stepAIC"
)), "short_gbm")
screeners <- paste0("screen.", c("corP", "corRank", "glmnet", "randomForest", "forest3", "ttest"))

settings <- list(
  SL.glmnet = list(alpha = 0.3, nfolds = 4, useMin = FALSE, loss = "mae", standardize = FALSE),
  SL.randomForest = list(ntree = 30, mtry = 3, nodesize = 7, maxnodes = 6),
  SL.ranger = list(num.trees = 30, mtry = 4, min.node.size = 8, replace = FALSE),
  SL.xgboost = list(ntrees = 20, max_depth = 2, shrinkage = 0.3, minobspernode = 2),
  SL.nnet = list(size = 1), SL.rpart = list(cp = 0.05, minsplit = 9, xval = 3),
  SL.rpartPrune = list(minsplit = 6, xval = 4), SL.knn = list(k = 4), SL.ipredbagg = list(nbagg = 5),
  SL.lda = list(prior = c(0.2, 0.8), method = "moment"), SL.qda = list(method = "moment"),
  SL.ksvm = list(C = 3, epsilon = 0.3, scaled = FALSE),
  SL.svm = list(type.reg = "eps-regression", type.class = "C-classification", cost = 2, kernel = "polynomial"),
  SL.earth = list(degree = 1, penalty = 1, nk = 7), SL.step = list(direction = "backward", k = 0.5),
  SL.stepAIC = list(steps = 1)
)
for (base in names(settings)) {
  assign(paste0(base, "_1"), local({
    wrapper <- get(base)
    own <- settings[[base]]
    function(...) do.call(wrapper, c(list(...), own))
  }))
}

runs <- list()
for (family in c("gaussian", "binomial")) {
  for (wrapper in wrappers) {
    runs[[paste(wrapper, family)]] <- sl_run(family, c("SL.mean", wrapper), obsWeights = rows$w)
  }
  for (screener in screeners) {
    runs[[paste(screener, family)]] <- sl_run(family, list("SL.mean", c("SL.glm", screener)))
  }
  runs[[paste("factors", family)]] <- sl_run(family, sub("SL.earth", "additive_earth", wrappers), columns = with_factors)
  runs[[paste("settings", family)]] <- sl_run(family, paste0(names(settings), "_1"))
  unordered <- c("SL.randomForest", "short_gbm", "SL.glmnet")
  runs[[paste("unordered", family)]] <- sl_run(family, unordered, columns = c("colour", "a", "b"))
}
list(rows = rows, new_rows = new_rows, runs = runs, settings = settings)
