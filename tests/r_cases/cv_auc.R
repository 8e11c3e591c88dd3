# cvAUC's area over folds, on scores with ties.
set.seed(12)
labels <- rbinom(60, 1, 0.4)
scores <- round(runif(60) + labels / 3, 1)
fold <- sample(rep(1:4, 15))
list(
  labels = labels, scores = scores, fold = fold,
  by_fold = cvAUC::cvAUC(scores, labels, folds = fold)$fold.AUC,
  over_folds = cvAUC::ci.cvAUC(scores, labels, folds = fold, confidence = 0.9),
  pooled = cvAUC::ci.cvAUC(scores, labels)
)
