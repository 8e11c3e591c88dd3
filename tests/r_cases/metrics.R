# Summaries, selection rules, confusion matrices and ROC statistics of made-up predictions.
library(caret)
set.seed(4)

# Probabilities with ties, and classes in an order that is not alphabetical.
guesses <- function(classes, n = 60, skill = 1.2) {
  obs <- factor(sample(classes, n, TRUE, seq_along(classes) + 1), classes)
  odds <- ceiling(4 * exp(skill * outer(obs, classes, "==") + rnorm(n * length(classes))) / 3)
  shares <- setNames(as.data.frame(odds / rowSums(odds)), classes)
  cbind(data.frame(obs = obs, pred = factor(classes[max.col(shares, "first")], classes)), shares)
}
two <- guesses(c("yes", "no"))
three <- guesses(c("low", "mid", "high"))
frames <- list(
  two = two, three = three,
  one_sided = transform(two, pred = factor("no", levels(obs))),
  perfect = transform(two, pred = obs),
  never_mid = transform(three, pred = replace(pred, pred == "mid", "low"))
)
numbers <- data.frame(obs = round(rnorm(30), 2))
numbers$pred <- round(numbers$obs + rnorm(30), 2)

named <- function(values) as.list(values)
summaries <- function(frame) {
  used <- c("defaultSummary", "mnLogLoss", "multiClassSummary")
  if (nlevels(frame$obs) == 2) used <- c(used, "twoClassSummary", "prSummary")
  sapply(used, function(f) named(get(f)(frame, levels(frame$obs))), simplify = FALSE)
}
regression <- function(frame) list(data = frame, scores = named(postResample(frame$pred, frame$obs)))

confusion <- function(data, ...) {
  found <- confusionMatrix(frames[[data]]$pred, frames[[data]]$obs, ...)
  list(
    data = data, arguments = lapply(list(...), function(v) if (length(v) > 1) named(v) else v),
    table = matrix(found$table, nrow(found$table)), overall = named(found$overall),
    by_class = as.data.frame(rbind(found$byClass))
  )
}

selection <- function(i) {
  table <- data.frame(score = round(runif(8, 0.8, 0.86), 2), scoreSD = runif(8, 0, 0.08))
  maximize <- i %% 2 == 0
  list(
    table = table, maximize = maximize, best = best(table, "score", maximize),
    oneSE = oneSE(table, "score", 5, maximize),
    tolerance = tolerance(table, "score", maximize = maximize)
  )
}

scores <- data.frame(tied = two$yes, smooth = two$yes + rnorm(60, sd = 0.3), noise = rnorm(60))
curves <- lapply(scores, function(s) pROC::roc(two$obs, s, levels = c("no", "yes"), direction = "<"))
paired <- function(alternative) {
  found <- pROC::roc.test(curves$tied, curves$smooth, alternative = alternative, conf.level = 0.9)
  list(statistic = unname(found$statistic), pvalue = found$p.value, conf_int = c(found$conf.int))
}

list(
  frames = frames, summaries = lapply(frames, summaries),
  regression = list(
    plain = regression(numbers), constant = regression(transform(numbers, pred = 1)),
    holes = regression(transform(numbers, pred = replace(pred, 2:4, NA)))
  ),
  confusion = c(sapply(names(frames), confusion, simplify = FALSE), list(
    second = confusion("two", positive = "no"),
    rare = confusion("two", positive = "no", prevalence = 0.05),
    shares = confusion("three", prevalence = c(low = 0.7, mid = 0.2, high = 0.1))
  )),
  selection = lapply(1:12, selection),
  scores = scores,
  col_auc = list(two = caTools::colAUC(scores, two$obs), three = caTools::colAUC(three[3:5], three$obs)),
  pairs = rownames(caTools::colAUC(three[3:5], three$obs)),
  curve = list(sensitivity = curves$tied$sensitivities, specificity = curves$tied$specificities),
  intervals = t(sapply(curves, function(curve) c(pROC::ci.auc(curve, conf.level = 0.9), pROC::var(curve)))),
  paired = sapply(c("two.sided", "greater", "less"), paired, simplify = FALSE),
  wtd_sd = caretEnsemble::wtd.sd(numbers$obs, abs(numbers$pred))
)
