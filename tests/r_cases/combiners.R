# SuperLearner's combiners and caretEnsemble's greedyMSE on made-up members' predictions.
set.seed(8)

problem <- function(k, n = 80, weighted = FALSE, change = identity) {
  signal <- rnorm(n)
  member <- function(j) plogis(runif(1, 0, 2) * signal + rnorm(n, sd = runif(1, 0.2, 2)))
  list(
    z = change(round(sapply(seq_len(k), member), 6)), y = rbinom(n, 1, plogis(1.5 * signal)),
    w = if (weighted) round(runif(n, 0.2, 2), 2) else rep(1, n)
  )
}

solved <- function(problem, methods) {
  fit <- function(name) {
    method <- getExportedValue("SuperLearner", paste0("method.", name))()
    control <- list(trimLogit = 0.001)
    k <- ncol(problem$z)
    weights <- suppressWarnings(method$computeCoef(
      Z = problem$z, Y = problem$y, libraryNames = paste0("m", seq_len(k)), verbose = FALSE,
      obsWeights = problem$w, control = control, errorsInLibrary = rep(FALSE, k)
    ))$coef
    predicted <- method$computePred(predY = problem$z[1:10, ], coef = weights, control = control)
    list(weights = unname(weights), predicted = c(predicted))
  }
  c(problem, list(fits = sapply(methods, fit, simplify = FALSE)))
}

greedy <- function(x, y, max_iter) {
  model <- caretEnsemble::greedyMSE(x, y, max_iter)
  list(
    x = x, y = y, max_iter = max_iter, weights = model$model_weights, rmse = model$RMSE,
    predicted = as.matrix(predict(model, x[1:10, ]))
  )
}
opinions <- function(y) {
  odds <- exp(outer(y, levels(y), "==") + rnorm(length(y) * nlevels(y)))
  odds / rowSums(odds)
}
greedy_classes <- function(classes) {
  y <- factor(sample(classes, 50, TRUE), classes)
  x <- round(do.call(cbind, replicate(3, opinions(y), simplify = FALSE)), 6)
  greedy(structure(x, dimnames = list(NULL, paste0("c", seq_len(ncol(x))))), y, 100L)
}

invisible(lapply(c("nnls", "quadprog", "cvAUC"), library, character.only = TRUE))
squared <- c("NNLS", "CC_LS", "NNloglik")
cars <- scale(as.matrix(mtcars))[, ]
list(
  super_learner = list(
    two = solved(problem(2), c(squared, "AUC")),
    three = solved(problem(3, 200), c(squared, "AUC")),
    five = solved(problem(5, 150), c(squared, "AUC")),
    seven = solved(problem(7), squared),
    weighted = solved(problem(6, weighted = TRUE), squared),
    certain = solved(problem(4, change = function(z) cbind(round(z[, 1]), z[, -1])), squared),
    duplicate = solved(problem(3, change = function(z) z[, c(1, 2, 3, 2, 1)]), squared),
    zero = solved(problem(3, change = function(z) cbind(0, z)), c("NNLS", "CC_LS"))
  ),
  greedy = list(
    regression = greedy(cars[, c("drat", "qsec", "vs", "am")], cars[, "mpg", drop = FALSE], 100L),
    short = greedy(cars[, c("drat", "qsec", "vs", "am")], cars[, "mpg", drop = FALSE], 7L),
    binary = greedy_classes(c("yes", "no")), multiclass = greedy_classes(c("low", "mid", "high"))
  )
)
