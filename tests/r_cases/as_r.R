# Plain R, in each situation where our default differs. tests/tuning/test_as_r.py has the same calls.
library(caret)
library(caretEnsemble)
pima <- case_data("pima")[1:90, ]
cars <- case_data("cars")
glass <- droplevels(subset(case_data("glass"), y != "Tabl"))[c(TRUE, FALSE), ]
rare <- transform(pima, rare = as.numeric(seq_along(y) == 7))
lone <- droplevels(case_data("iris")[c(1:20, 51:70, 101), ])
gappy <- transform(cars, hp = replace(hp, c(3, 9, 20), NA))
w <- rep_len(1:4, nrow(cars))
cv <- trainControl("cv", 3, classProbs = TRUE, savePredictions = "final")
plain <- trainControl("cv", 3, savePredictions = "final")

run <- function(fitting, new) {
  set.seed(21)
  fitted <- suppressWarnings(fitting)
  next_draw <- runif(1)
  last <- if (inherits(fitted, "caretStack")) fitted$ens_model else fitted
  last <- if (inherits(last, "caretList")) last[[length(last)]] else last
  predicted <- suppressWarnings(predict(fitted, new))
  list(results = last$results, metric = last$metric, next_draw = next_draw, predicted = predicted)
}
on_cars <- function(...) caretList(y ~ wt + hp, cars, methodList = c("lm", "knn"), ...)
on_pima <- function(...) caretList(y ~ ., pima, methodList = c("lda", "rpart"), ...)
mean_error <- function(data, ...) c(error = mean(abs(data$obs - data$pred)))

list(
  shared_folds = run(on_pima(trControl = cv, metric = "Accuracy"), pima[1:4, ]),
  moved_index = run({
    control <- trainControl("boot", index = createResample(cars$y, 3), savePredictions = "final")
    caretStack(on_cars(trControl = control), method = "lm", trControl = control)
  }, cars[1:4, ]),
  subtracted_gaps = run(
    train(y ~ . - hp, gappy, method = "knn", trControl = plain, na.action = na.omit), cars[1:4, ]
  ),
  inherited_weights = run({
    models <- caretList(y ~ wt + hp, cars, methodList = c("lm", "rpart"), weights = w)
    caretStack(models, method = "lm")
  }, cars[1:4, ]),
  inherited_folds = run({
    control <- trainControl("timeslice", initialWindow = 12, horizon = 5, skip = 4, savePredictions = "final")
    caretStack(on_cars(trControl = control), method = "lm")
  }, cars[1:4, ]),
  inherited_folds_groups = run({
    control <- trainControl("cv", index = groupKFold(rep(1:8, 4), 8), savePredictions = "final")
    caretStack(on_cars(trControl = control), method = "lm")
  }, cars[1:4, ]),
  greedy_classes = run(caretStack(on_pima(), method = greedyMSE_caret(), tuneLength = 1), pima[1:4, ]),
  combiner_weights = run(caretEnsemble(on_cars(), weights = w), cars[1:4, ]),
  normalized_nnls = run(caretStack(on_cars(), method = "nnls"), cars[1:4, ]),
  computed_metric = run(train(y ~ ., pima, method = "rpart", metric = "ROC", trControl = cv), pima[1:4, ]),
  computed_metric_misspelt = run(train(y ~ ., cars, method = "knn", metric = "rmse", trControl = plain), cars[1:4, ]),
  own_metric = run({
    control <- trainControl("cv", 3, summaryFunction = mean_error)
    train(y ~ ., cars, method = "knn", trControl = control)
  }, cars[1:4, ]),
  failed_candidates = run({
    rows <- transform(pima, rare = as.numeric(seq_along(y) %in% c(1, 2, 3, 4, 5)))
    train(y ~ ., rows, method = "nb", trControl = cv)
  }, transform(pima[1:4, ], rare = 0)),
  ignored_weights = run(train(y ~ ., cars, method = "rf", ntree = 5, weights = w, trControl = plain), cars[1:4, ]),
  stray_arguments = run(
    train(y ~ ., cars, meth = "rf", ntr = 5, n.tree = 9, tuneLen = 1, preProc = "range", foo = 1,
          trControl = trainControl("cv", num = 3, savePred = TRUE, trim = FALSE)),
    cars[1:4, ]
  ),
  scheme_case = run(train(y ~ wt, cars, method = "lm", trControl = trainControl("CV")), cars[1:4, ]),
  scheme_case_loocv = run(train(y ~ wt, cars, method = "lm", trControl = trainControl("loocv")), cars[1:4, ]),
  absent_class = run(train(y ~ ., lone, method = "rf", ntree = 5, trControl = plain), lone[1:4, ]),
  loose_tree_limits = run(train(y ~ ., pima, method = "rpart", minsplit = 2, trControl = cv), pima[1:4, ]),
  svm_pairs = run(train(y ~ ., glass, method = "svmLinear", trControl = cv), glass[c(1, 50, 80, 100), ]),
  constant_within_classes = run(train(y ~ ., rare, method = "lda", trControl = cv), rare[1:4, ]),
  constant_component = run(train(y ~ ., rare, method = "glm", preProcess = "pca", trControl = cv), rare[1:4, ]),
  constant_in_scaled_pls = run(train(y ~ ., rare, method = "pls", scale = TRUE, trControl = cv), rare[1:4, ]),
  compared = local({
    set.seed(21)
    compared <- resamples(on_cars(trControl = plain))
    statistics <- summary(compared)$statistics
    list(
      statistics = lapply(statistics, unname), headings = colnames(statistics$RMSE),
      correlations = unname(modelCor(compared))
    )
  })
)
