# SuperLearner's boosters, bags, smooths, discriminants, neighbours and e1071's machines. Run it
# also with r-base=4.0 r-caret r-superlearner=2.0_28 r-xgboost=1.2.0 r-ranger=0.13.1 r-gbm r-e1071
# from conda-forge.
source("tests/r_compat/r_files/saving.R")
options(warn = -1)
suppressMessages(library(SuperLearner))
set.seed(1)
d <- d[1:50, ]
boosted <- function(...) SL.gbm(..., gbm.trees = 6, shrinkage = 0.3, n.cores = 1)
bagged <- function(...) SL.ipredbagg(..., nbagg = 2)
extreme <- function(...) SL.xgboost(..., ntrees = 4, minobspernode = 1)
smooth <- function(...) SL.gam(..., deg.gam = 3, cts.num = 6)
polynomial <- function(...) SL.svm(..., kernel = "polynomial", coef0 = 1, type.class = "C-classification", type.reg = "eps-regression")
sigmoid <- function(...) SL.svm(..., kernel = "sigmoid")
trees <- c("bagged", "extreme", "smooth", "forest")
forest <- function(...) SL.ranger(..., num.trees = 2)
machines <- c("SL.svm", "polynomial")

# Three copies of each row leave gbm enough for its own folds.
many <- d[rep(seq_len(nrow(d)), 3), ]
learned <- function(outcome, columns, library, rows = d) {
  is_binary <- outcome == "two"
  y <- if (is_binary) as.numeric(rows$two == "yes") else rows$y
  family <- if (is_binary) binomial() else gaussian()
  fit <- SuperLearner(y, rows[columns], family = family, SL.library = library, cvControl = list(V = 2))
  stopifnot(!any(fit$errorsInLibrary))
  fit
}
models <- list(
  trees_y = learned("y", c("f", "a", "i", "o", "b"), trees),
  trees_two = learned("two", c("a", "f", "b"), trees),
  gbm_y = learned("y", c("a", "f", "o"), c("boosted", "SL.lm"), many),
  gbm_two = learned("two", c("a", "b"), c("boosted", "SL.lm"), many),
  numbers_y = learned("y", numeric, c(machines, "SL.lm")),
  numbers_two = learned("two", numeric, list("SL.svm", "polynomial", "SL.lda", "SL.qda", c("SL.knn", "All", "screen.corRank"), "SL.glm")),
  refused_learners = learned("two", numeric, c("SL.knn", "sigmoid")),
  refused_levels = learned("y", c("a", "f"), "extreme")
)
save_models(sprintf("super_learners_%s.RData", packageVersion("SuperLearner")), models, function(model, rows) {
  made <- predict(model, rows[model$varNames], X = d[model$varNames], Y = as.numeric(d$two == "yes"))
  cbind(made$pred, made$library.predict)
})
