# Whole SuperLearner fits on given folds, and CV.SuperLearner's nested estimate.
library(SuperLearner)

library_names <- c("SL.glm", "SL.mean", "SL.small")
SL.small <- function(Y, X, newX, ...) SL.glm(Y, X[1:2], newX[1:2], ...)
dealt <- function(n, k) split(seq_len(n), rep_len(seq_len(k), n))
numeric_outcome <- function(y) if (is.factor(y)) as.integer(y) - 1 else y
family_of <- function(y) if (is.factor(y)) binomial() else gaussian()
scope <- environment()

fit <- function(data, method, weighted = FALSE) {
  parts <- case_split(data)
  n <- nrow(parts$train)
  model <- SuperLearner(
    numeric_outcome(parts$train$y), predictors(parts$train),
    newX = predictors(parts$test), family = family_of(parts$train$y),
    SL.library = library_names, method = paste0("method.", method),
    obsWeights = if (weighted) rep_len(1:3, n) / 2,
    cvControl = list(V = 5L, validRows = dealt(n, 5)), env = scope
  )
  list(
    data = data, method = method, weighted = weighted, z = model$Z, weights = model$coef,
    risks = model$cvRisk, predicted = drop(model$SL.predict), members = model$library.predict
  )
}

nested <- function(data) {
  frame <- case_data(data)[1:200, ]
  outer <- CV.SuperLearner(
    numeric_outcome(frame$y), predictors(frame),
    family = family_of(frame$y), SL.library = library_names, env = scope,
    cvControl = list(V = 4L, validRows = dealt(200, 4)),
    innerCvControl = rep(list(list(V = 3L, validRows = dealt(150, 3))), 4)
  )
  summary(outer)$Table[c("Ave", "se", "Min", "Max")]
}

list(
  fits = list(
    nnls = fit("boston", "NNLS"), nnls_weighted = fit("boston", "NNLS", TRUE),
    convex = fit("boston", "CC_LS", TRUE), nnls_classes = fit("pima", "NNLS"),
    convex_classes = fit("pima", "CC_LS"), nnloglik = fit("pima", "NNloglik"),
    nnloglik_weighted = fit("pima", "NNloglik", TRUE), auc = fit("pima", "AUC")
  ),
  nested = list(boston = nested("boston"), pima = nested("pima"))
)
