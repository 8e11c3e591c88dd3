# rfe and sbf, with caret's sets of functions.
source("tests/r_compat/r_files/saving.R")
options(warn = -1)

# Whether a function is caret's own shows in its environment, of which only the name is saved.
without_environments <- stripped
stripped <- function(x) {
  if (!is.function(x) || !identical(environment(x), asNamespace("caret"))) return(without_environments(x))
  `environment<-`(without_environments(x), asNamespace("caret"))
}

set.seed(1)
by_rfe <- function(functions, y, ..., x = d[numeric]) {
  rfe(x, y, sizes = 2:3, rfeControl = rfeControl(functions, method = "cv", number = 2), ...)
}
by_sbf <- function(functions, y, ...) {
  sbf(d[numeric], y, sbfControl = sbfControl(functions, method = "cv", number = 2), ...)
}
save_models("selections.RData", list(
  rfe_lm = by_rfe(lmFuncs, d$y),
  rfe_rf = by_rfe(rfFuncs, d$two, ntree = 5, x = d[mixed]),
  rfe_lr = by_rfe(lrFuncs, d$two),
  rfe_lda = by_rfe(ldaFuncs, d$three),
  rfe_nb = by_rfe(nbFuncs, d$two),
  rfe_treebag = by_rfe(treebagFuncs, d$y, nbagg = 2),
  rfe_train = by_rfe(caretFuncs, d$two, method = "glm", trControl = once(d$two)),
  sbf_lm = by_sbf(lmSBF, d$y),
  sbf_rf = by_sbf(rfSBF, d$y, ntree = 5),
  rfe_formula = rfe(y ~ a + b + c + l, d, sizes = 2, rfeControl = rfeControl(lmFuncs, method = "cv", number = 2, saveDetails = TRUE)),
  refused_pred = by_rfe(modifyList(lmFuncs, list(pred = function(object, x) 2 * predict(object, x))), d$y),
  refused_empty = by_sbf(rfSBF, d$three, ntree = 5),
  sbf_lda = by_sbf(ldaSBF, d$two),
  sbf_train = by_sbf(caretSBF, d$y, method = "knn", tuneLength = 1, trControl = once(d$y))
), function(model, rows) {
  made <- predict(model, rows)
  as.matrix(if (is.data.frame(made)) made[names(made) != "pred"] else made)
})
