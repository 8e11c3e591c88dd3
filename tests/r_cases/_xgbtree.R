# caret 7.0-1 cannot attach its fields to an xgboost 3 booster, so its xgbTree fails. This keeps
# caret's grid, order of fits and fit, puts the booster in a list, and predicts with direct calls.
original <- caret::getModelInfo("xgbTree", regex = FALSE)[[1]]

staged <- function(model, newdata, submodels, finish) {
  after <- function(rounds) {
    finish(predict(model$booster, as.matrix(newdata), iterationrange = c(1, rounds)))
  }
  if (is.null(submodels)) after(model$rounds) else lapply(c(model$rounds, submodels$nrounds), after)
}

as_probabilities <- function(outputs, classes) {
  if (length(classes) == 2) outputs <- cbind(outputs, 1 - outputs)
  setNames(as.data.frame(outputs), classes)
}

repaired <- modifyList(original, list(
  fit = function(x, y, wts, param, lev, last, classProbs, ...) {
    booster <- original$fit(x, y, wts, param, lev, last, classProbs, nthread = 1, ...)
    list(booster = booster, rounds = param$nrounds)
  },
  predict = function(modelFit, newdata, submodels = NULL) {
    staged(modelFit, newdata, submodels, function(outputs) {
      if (modelFit$problemType == "Regression") {
        return(unname(outputs))
      }
      modelFit$obsLevels[apply(as_probabilities(outputs, modelFit$obsLevels), 1, which.max)]
    })
  },
  prob = function(modelFit, newdata, submodels = NULL) {
    staged(modelFit, newdata, submodels, function(p) as_probabilities(p, modelFit$obsLevels))
  }
))
