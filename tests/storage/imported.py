"""Models that were fitted in R and imported. Making them needs R; loading them does not."""

from functools import partial

from tests.storage.specimens import training_rows

_STACK = """function(rows, outcome, methods, stack) {
  suppressMessages({library(caret); library(caretEnsemble)})
  set.seed(1)
  y <- rows[[outcome]]
  control <- trainControl("cv", 2, index = createFolds(y, 2, returnTrain = TRUE),
                          classProbs = is.factor(y), savePredictions = "final")
  trees <- data.frame(n.trees = 4, interaction.depth = 2, shrinkage = 0.1, n.minobsinnode = 2)
  small <- list(rf = list(ntree = 5), gbm = list(tuneGrid = trees, verbose = FALSE),
                glmnet = list(tuneGrid = data.frame(alpha = 0.5, lambda = 0.05), nlambda = 10),
                nnet = list(trace = FALSE))
  specs <- sapply(methods, simplify = FALSE, function(method) {
    do.call(caretModelSpec, c(list(method = method, tuneLength = 1), small[[method]]))
  })
  models <- suppressWarnings(caretList(
    reformulate(c("Sepal.Length", "Petal.Length", "bed"), outcome), data = rows, trim = FALSE,
    trControl = control, tuneList = specs, metric = if (is.factor(y)) "Accuracy" else "RMSE"
  ))
  if (stack) caretEnsemble(models) else models
}"""


def _imported(outcome, methods, stack):
    import r_compat
    from r_compat.session import call, r

    rows, names = r_compat.to_r(training_rows()), r().vectors.StrVector(methods.split())
    return r_compat.from_r(call(r().r(_STACK), rows, outcome, names, stack))


IMPORTED = {
    "imported-regression": partial(_imported, "Sepal.Width", "lm rf gbm glmnet svmRadial", True),
    "imported-binary": partial(_imported, "wide", "glm rf gbm rpart knn nnet", True),
    "imported-multiclass": partial(_imported, "Species", "lda glmnet rpart", False),
}
