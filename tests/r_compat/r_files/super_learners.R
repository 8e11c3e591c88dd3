# SuperLearner, with each class of fit that can be imported.
source("tests/r_compat/r_files/saving.R")
options(warn = -1)
suppressMessages(library(SuperLearner))
set.seed(1)
small <- list(
  SL.randomForest = list(ntree = 5), SL.ranger = list(num.trees = 4), SL.glmnet = list(nlambda = 6, nfolds = 3),
  SL.earth = list(nk = 5)
)
for (name in names(small)) local({
  wrapper <- getExportedValue("SuperLearner", name)
  settings <- small[[name]]
  assign(name, function(...) do.call(wrapper, c(list(...), settings)), globalenv())
})
learned <- function(y, x, library, ...) SuperLearner(y, x, SL.library = library, cvControl = list(V = 2), ...)
common <- c("SL.mean", "SL.glm", "SL.lm", "SL.rpart", "SL.glm.interaction", "SL.bayesglm", "SL.step", names(small))
binary <- as.numeric(d$two == "yes")
SL.own <- function(...) SL.mean(...)
save_models("super_learners.RData", list(
  gaussian = learned(d$y, d[c("a", "b", "f")], common),
  binomial = learned(binary, d[c("a", "b", "f")], common, family = binomial(), method = "method.NNloglik"),
  screened = learned(binary, d[numeric], list(c("SL.glm", "All", "screen.corP"), "SL.nnet", "SL.ksvm", "SL.own", "SL.rpartPrune"), family = binomial()),
  refused_learners = learned(d$y, d[numeric], c("SL.mean", "SL.loess", "SL.gam"))
), function(model, rows) {
  made <- predict(model, rows[model$varNames], X = d[model$varNames], Y = d$y)
  cbind(made$pred, made$library.predict)
})
