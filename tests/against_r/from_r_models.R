# Data and shorthands for the models that test_from_r*.py fit in R and then import.
suppressMessages({
  library(caret)
  # The older releases of R that write some of the test files are without it.
  if (requireNamespace("caretEnsemble", quietly = TRUE)) library(caretEnsemble)
})

make_rows <- function(n) {
  d <- data.frame(
    a = rnorm(n), b = runif(n, 1, 5), c = rexp(n), i = sample(1:6, n, TRUE),
    f = factor(sample(c("z", "m", "b b", "é"), n, TRUE), c("z", "m", "b b", "é")),
    o = ordered(sample(c("lo", "mid", "hi"), n, TRUE), c("lo", "mid", "hi")),
    l = runif(n) > 0.5, s = sample(c("u", "V", "w"), n, TRUE)
  )
  signal <- d$a + 0.5 * d$b + (d$f %in% c("m", "é")) + 1.5 * (d$o == "mid") + 0.5 * d$l + rnorm(n)
  classes <- function(...) factor(cut(rank(signal), length(c(...)), c(...)), rev(c(...)))
  cbind(d,
    y = exp(signal / 4), two = classes("no", "yes"), three = classes("p", "q", "r"),
    five = classes("v1", "v2", "v3", "v4", "v5")
  )
}

with_holes <- function(d, columns = c("a", "b", "c", "f", "o")) {
  for (name in columns) d[[name]][runif(nrow(d)) < 0.15] <- NA
  d
}

set.seed(1)
d <- make_rows(120)
new <- make_rows(60)
holed <- with_holes(d)
new_holed <- with_holes(new)
numeric <- c("a", "b", "c", "i")
mixed <- c(numeric, "f", "o")

on_all <- function(outcome) reformulate(c(mixed, "l", "s"), outcome)
cv <- function(y, ...) {
  index <- createFolds(y, 2, returnTrain = TRUE)
  trainControl("cv", 2, index = index, classProbs = is.factor(y), savePredictions = "final", ...)
}
once <- function(y, ...) trainControl("none", classProbs = is.factor(y), ...)

# Small but not trivial models of every method that suits the outcome.
specs <- function(y, only = NULL) {
  spec <- function(method, grid, ...) caretModelSpec(method = method, tuneGrid = grid, ...)
  boosting <- data.frame(n.trees = 15, interaction.depth = 3, shrinkage = 0.2, n.minobsinnode = 3)
  all <- list(
    rf = spec("rf", data.frame(mtry = 2), ntree = 15),
    gbm = spec("gbm", boosting, verbose = FALSE),
    rpart = spec("rpart", data.frame(cp = 0.001)),
    glm = if (nlevels(y) <= 2) spec("glm", NULL),
    lm = if (!is.factor(y)) spec("lm", NULL),
    glmnet = spec("glmnet", data.frame(alpha = 0.5, lambda = 0.02)),
    knn = spec("knn", data.frame(k = 4)),
    lda = if (is.factor(y)) spec("lda", NULL),
    svmRadial = spec("svmRadial", data.frame(sigma = 0.1, C = 1)),
    nnet = spec("nnet", data.frame(size = 2, decay = 0.1), trace = FALSE, linout = !is.factor(y))
  )
  all <- Filter(Negate(is.null), all)
  if (is.null(only)) all else all[intersect(only, names(all))]
}

# Methods that `specs` leaves out, so that stacks of all its methods stay small.
further_specs <- function(y) {
  spec <- function(method, grid = NULL, ...) caretModelSpec(method = method, tuneGrid = grid, ...)
  is_class <- is.factor(y)
  network <- function(method, ...) {
    spec(method, data.frame(size = 2, decay = 0.1, ...), trace = FALSE, linout = !is_class)
  }
  for_any <- list(
    parRF = spec("parRF", data.frame(mtry = 2), ntree = 5),
    rpart2 = spec("rpart2", data.frame(maxdepth = 3)),
    treebag = spec("treebag", nbagg = 4),
    null = spec("null"),
    pls = spec("pls", data.frame(ncomp = 2)),
    svmLinear = spec("svmLinear", data.frame(C = 0.5)),
    svmPoly = spec("svmPoly", data.frame(degree = 2, scale = 0.1, C = 1)),
    svmRadialCost = spec("svmRadialCost", data.frame(C = 1)),
    svmRadialSigma = spec("svmRadialSigma", data.frame(sigma = 0.1, C = 1)),
    avNNet = c(network("avNNet", bag = TRUE), repeats = 2),
    pcaNNet = network("pcaNNet")
  )
  c(for_any, if (!is_class) list(nnls = spec("nnls")) else {
    list(
      qda = spec("qda"),
      multinom = spec("multinom", data.frame(decay = 0.1), trace = FALSE),
      nb = spec("nb", data.frame(fL = 1, usekernel = TRUE, adjust = 1)),
      naive_bayes = spec("naive_bayes", data.frame(laplace = 1, usekernel = TRUE, adjust = 1))
    )
  })
}

every_method <- function(outcome, ...) {
  y <- d[[outcome]]
  caretList(on_all(outcome), data = d, trControl = cv(y), tuneList = specs(y), ...)
}

stacked <- function(models, method, y, ...) {
  if (method == "greedy") return(caretEnsemble(models, trControl = cv(y), ...))
  do.call(caretStack, c(list(models, trControl = cv(y), ...), specs(y)[[method]]))
}

# What R itself predicts, as a matrix.
predicted <- function(object, rows) {
  made <- if (!inherits(object, "train")) predict(object, rows) else if (is.na(object$levels[1])) {
    predict(object, rows, na.action = na.pass)
  } else {
    predict(object, rows, type = "prob", na.action = na.pass)
  }
  as.matrix(made)
}

# One model without resampling. `...` adds to, or replaces, the method's usual arguments.
single <- function(method, x, y, ..., trControl = once(y)) {
  arguments <- modifyList(c(specs(y), further_specs(y))[[method]], list(...))
  do.call(train, c(list(x, y, trControl = trControl), arguments))
}

by_formula <- function(formula, method = "lm", data = d, ...) {
  train(formula, data, method = method, trControl = trainControl("none"), tuneLength = 1, ...)
}

oddly_named <- function(d) {
  setNames(d[c(mixed, "two")], c("a b", "1st", "größe", "x-y", "f (kind)", "if", "the class"))
}
