# SuperLearner's controls, methods, failures and nested runs.
source(file.path(case_folder, "_sl.R"), local = TRUE)

three <- c("SL.mean", "SL.glm", "SL.lm")
mixed <- list("SL.mean", c("SL.glm", "All", "screen.corRank"), "SL.lda")
broken <- function(...) stop("no")
broken_last <- function(Y, X, newX, ...) if (nrow(X) == 100) stop("no") else SL.lm(Y, X, newX, ...)
contrary <- function(newX, ...) list(pred = -newX$a, fit = list())
methods <- paste0("method.", c("NNLS", "NNLS2", "CC_LS", "NNloglik", "CC_nloglik", "AUC"))

runs <- list(
  stratified = sl_run("binomial", three, cvControl = list(V = 3, stratifyCV = TRUE)),
  unshuffled = sl_run("gaussian", three, cvControl = list(V = 3, shuffle = FALSE)),
  stratified_unshuffled = sl_run("binomial", three, cvControl = list(V = 3, stratifyCV = TRUE, shuffle = FALSE)),
  ids = sl_run("gaussian", three, id = rows$id),
  ids_unshuffled = sl_run("gaussian", three, id = rows$id, cvControl = list(V = 3, shuffle = FALSE)),
  overlapping = sl_run("gaussian", three, cvControl = list(V = 2, validRows = list(60:1, 41:100))),
  trimmed = sl_run("binomial", three, method = "method.NNloglik", control = list(trimLogit = 0.1)),
  broken_last = sl_run("gaussian", c("SL.mean", "broken_last")),
  zero_weights = sl_run("gaussian", "contrary"),
  one_column = sl_run("gaussian", c("SL.glmnet", "SL.glm"), columns = "a")
)
rows$quasibinomial <- round(plogis(rows$gaussian), 3)
rows$poisson <- round(exp(rows$gaussian / 2))
regressions <- c("SL.mean", "SL.glm", "SL.lm", "SL.bayesglm", "SL.gam", "SL.glmnet", "SL.ranger", "SL.rpart")
runs$poisson <- sl_run("poisson", regressions)
runs$quasibinomial <- sl_run("quasibinomial", regressions)
nothing <- function(X, ...) rep(FALSE, ncol(X))
runs$no_columns <- sl_run("gaussian", lapply(three, c, "nothing"))
by_spearman <- function(...) screen.corP(..., method = "spearman", minPvalue = 0.3)
by_kendall <- function(...) screen.corRank(..., method = "kendall", rank = 3)
runs$rank_tests <- sl_run("gaussian", list(c("SL.lm", "by_spearman", "by_kendall")))
runs$weighted_lasso <- sl_run("binomial", list(c("SL.lm", "screen.glmnet")), obsWeights = rows$w^3)
for (method in methods) {
  runs[[method]] <- sl_run("binomial", mixed, method = method, obsWeights = rows$w)
}
for (method in paste0("method.", c("NNLS", "NNloglik", "AUC"))) {
  runs[[paste("broken", method)]] <- sl_run("binomial", c(three, "broken"), method = method)
}

set.seed(1)
weighted <- SuperLearner(rows$binomial, rows[numbers], family = binomial(), SL.library = three,
  obsWeights = rows$w, cvControl = list(V = 3))
recombined <- recombineSL(weighted, rows$binomial)

nested_run <- function(method, ...) {
  set.seed(1)
  fit <- do.call(CV.SuperLearner, list(rows$binomial, rows[numbers], family = binomial(),
    SL.library = c("SL.mean", "SL.glm", "SL.glmnet"), method = method, ...))
  printed <- capture.output(print(summary(fit)))
  list(
    table = summary(fit)$Table, weighted = summary(fit, obsWeights = rows$w)$Table,
    coef = as.matrix(fit$coef), pred = head(c(fit$SL.predict)), discrete = head(c(fit$discreteSL.predict)),
    chosen = unname(unlist(fit$whichDiscreteSL)), printed = tail(printed, 10), next_draw = runif(1)
  )
}
nested <- list(
  NNLS = nested_run("method.NNLS", V = 2, id = rows$id, obsWeights = rows$w, innerCvControl = list(list(V = 3))),
  NNloglik = nested_run("method.NNloglik", V = 2, innerCvControl = list(list(V = 2), list(V = 3))),
  AUC = nested_run("method.AUC", cvControl = list(V = 2, stratifyCV = TRUE))
)

# Too few events for nu in one of svm's own folds, though enough in all the rows.
rows$binomial <- as.numeric(rank(rows$gaussian) > 72)
runs$rare_svm <- sl_run("binomial", c("SL.mean", "SL.svm"), cvControl = list(V = 3, stratifyCV = TRUE))

rows$binomial <- round(plogis(rows$gaussian), 3)
runs$proportions <- sl_run("binomial", c(regressions[-8], "SL.step", "SL.earth", "SL.nnet", "SL.xgboost"))

list(
  runs = runs, nested = nested, printed = tail(capture.output(print(weighted)), 4),
  recombined = list(coef = unname(recombined$coef), risk = unname(recombined$cvRisk), pred = head(c(recombined$SL.predict))),
  created = create.Learner("SL.glmnet", tune = list(alpha = c(1 / 3, 0.001), useMin = c(TRUE, FALSE)),
    detailed_names = TRUE)$names
)
