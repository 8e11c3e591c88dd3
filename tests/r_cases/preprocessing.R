# preProcess learned from three quarters of the rows and applied to the rest, and its two filters.

awkward <- function(frame) {
  rows <- seq_len(nrow(frame))
  cbind(
    frame, same = 2.1, rare = as.numeric(rows %% 50 == 1), flag = rows %% 3 == 0,
    skewed = exp(frame$count / 2 + rows %% 7 / 5), year = 1990 + rows^2 %% 31,
    twin = frame$count + rows %% 2 / 4
  )
}
ratings <- from_package("BreastCancer", "mlbench")[1:160, 2:7]
ratings[] <- lapply(ratings, function(v) as.numeric(as.character(v)))
ratings[cbind(seq(4, 160, 4), 1:5)] <- NA
extra <- list(
  awkward = awkward(predictors(case_data("mixed_regression"))),
  holes = awkward(predictors(case_data("holes_regression"))),
  ratings = ratings
)

run <- function(data, method, ...) {
  frame <- if (data %in% names(extra)) extra[[data]] else predictors(case_data(data))
  held <- seq_len(nrow(frame)) %% 4 == 0
  fitted <- caret::preProcess(frame[!held, ], method, ...)
  shown <- head(frame[held, ], if (data %in% c("holes", "ratings")) 40 else 6)
  list(
    data = data, method = I(method), options = list(...), predicted = predict(fitted, shown),
    mean = fitted$mean, std = fitted$std, rotation = if (data == "iris") fitted$rotation
  )
}

alone <- c("zv", "nzv", "BoxCox", "YeoJohnson", "center", "scale", "range", "spatialSign")
runs <- c(
  lapply(alone, run, data = "awkward"),
  lapply(c("corr", "BoxCox", "YeoJohnson", "pca"), run, data = "boston"),
  lapply(c("medianImpute", "knnImpute"), run, data = "holes"),
  list(
    run("awkward", c("scale", "center", "YeoJohnson", "BoxCox", "corr", "nzv")),
    run("awkward", "nzv", freqCut = 1.2, uniqueCut = 5),
    run("awkward", c("zv", "pca"), thresh = 0.1),
    run("awkward", c("zv", "range", "pca"), pcaComp = 3),
    run("awkward", c("zv", "pca", "spatialSign")),
    run("cars", "range", rangeBounds = c(-1, 2)),
    run("cars", "BoxCox", fudge = 0.45, numUnique = 4),
    run("iris", "pca"),
    run("sonar", "pca"),
    run("sonar", "corr", cutoff = 0.6),
    run("holes", c("zv", "corr", "YeoJohnson", "center"), cutoff = 0.2),
    run("holes", c("zv", "medianImpute", "pca")),
    run("holes", c("zv", "BoxCox", "knnImpute", "pca"), k = 2),
    run("holes", c("nzv", "spatialSign")),
    run("ratings", "knnImpute"),
    run("ratings", c("knnImpute", "range"), k = 1)
  )
)

correlated <- function(cutoff, exact) {
  found <- caret::findCorrelation(cor(predictors(case_data("sonar"))), cutoff, exact = exact)
  list(cutoff = cutoff, exact = exact, found = I(found))
}

list(
  tables = extra,
  runs = setNames(runs, vapply(runs, function(r) {
    paste(c(r$data, r$method, names(r$options)), collapse = "-")
  }, "")),
  near_zero = caret::nearZeroVar(extra$holes, saveMetrics = TRUE),
  correlated = Map(correlated, c(0.9, 0.5, 0.9, 0.5), c(TRUE, TRUE, FALSE, FALSE))
)
