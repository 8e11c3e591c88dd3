# Models from the packages of 2018. Run this with r-base=3.4.1 r-caret=6.0_80 r-ranger=0.10.1
# r-randomforest r-glmnet=2.0_16 r-kernlab r-e1071 from conda-forge.
source("tests/r_compat/r_files/saving.R")
options(warn = -1)

set.seed(1)
levels(d$f)[4] <- levels(new$f)[4] <- "e"
on <- function(method, outcome, tuneGrid, ...) {
  train(reformulate(mixed, outcome), d, method = method, tuneGrid = tuneGrid, trControl = cv(d[[outcome]]), ...)
}
subsets <- function(outcome, splitrule) {
  grid <- data.frame(mtry = 4, splitrule = splitrule, min.node.size = 10)
  train(d[mixed], d[[outcome]], "ranger",
    tuneGrid = grid, trControl = once(d[[outcome]]), num.trees = 3, respect.unordered.factors = "partition"
  )
}
save_models("caret_2018.RData", list(
  rf = on("rf", "three", data.frame(mtry = 2), ntree = 3),
  glmnet = on("glmnet", "two", data.frame(alpha = 0.5, lambda = 0.05), nlambda = 5, preProcess = c("BoxCox", "pca")),
  svm = on("svmRadial", "y", data.frame(sigma = 0.1, C = 1), preProcess = "range"),
  ranger_y = subsets("y", "variance"),
  ranger_three = subsets("three", "extratrees")
), function(model, rows) predicted(model, rows[mixed]))
