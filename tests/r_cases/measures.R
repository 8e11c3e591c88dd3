# Single scores, pROC's curves, and summaries of a fit.
set.seed(31)
obs <- factor(sample(c("yes", "no"), 40, TRUE), c("yes", "no"))
score <- round(rnorm(40) + (obs == "no"), 1)
pred <- factor(ifelse(score > 0.7, "no", "yes"), levels(obs))
truth <- round(score + rnorm(40), 2)
gapped <- replace(score, c(3, 9), NA)
curve <- function(scores, ...) {
  made <- pROC::roc(obs, scores, ...)
  at <- function(...) as.data.frame(pROC::coords(made, ...))
  c(unclass(made)[c("thresholds", "sensitivities", "specificities", "direction")], list(
    auc = as.numeric(made$auc), best = at("best", ret = "all"), corners = at("local maximas"),
    weighted = at("best", best.weights = c(3, 0.4), ret = "all"),
    nearest = at("best", best.method = "closest.topleft", best.weights = c(0.5, 0.2)),
    threshold = at(c(-0.3, 0.5, 9)), specificity = at(c(0, 0.33, 0.5, 0.9, 1), "specificity"),
    sensitivity = at(c(0, 0.33, 0.5, 0.9, 1), "sensitivity")
  ))
}
of_class <- function(level) list(
  sensitivity = caret::sensitivity(pred, obs, level), specificity = caret::specificity(pred, obs, level),
  pos_pred_value = caret::posPredValue(pred, obs, level), neg_pred_value = caret::negPredValue(pred, obs, level),
  precision = caret::precision(pred, obs, level), recall = caret::recall(pred, obs, level),
  f_meas = caret::F_meas(pred, obs, level)
)
x <- matrix(sample(0:9, 24, TRUE), 8)
x <- cbind(x[, 1:2], 0, x[, 1] - 2 * x[, 2], 1, x[, 3], 3 - x[, 3], x[, 2] / 7)
combos <- function(x) with(caret::findLinearCombos(x), list(x = x, combos = lapply(linearCombos, I), remove = I(remove)))
set.seed(4)
fit <- caret::train(Species ~ Sepal.Width + Sepal.Length, iris, method = "lda", trControl = caret::trainControl("boot", 4))
ranked <- ROCR::performance(ROCR::prediction(score, obs == "no"), "prec", "rec")
list(
  obs = obs, pred = pred, score = score, truth = truth, gapped = gapped,
  curves = list(
    plain = curve(score), reversed = curve(-score), forced = curve(score, direction = ">"),
    swapped = curve(score, levels = c("no", "yes"))
  ),
  by_class = list(yes = of_class("yes"), no = of_class("no")),
  rare = c(caret::posPredValue(pred, obs, prevalence = 0.1), caret::negPredValue(pred, obs, prevalence = 0.1)),
  f2 = caret::F_meas(pred, obs, beta = 2),
  errors = lapply(list(score = score, gapped = gapped), function(p) c(
    caret::RMSE(p, truth, TRUE), caret::MAE(p, truth, TRUE), caret::R2(p, truth, na.rm = TRUE),
    caret::R2(p, truth, "traditional", TRUE)
  )),
  combos = list(combos(x), combos(x[1:3, ])),
  performance = caret::getTrainPerf(fit),
  tables = lapply(setNames(nm = c("overall", "average", "none")), function(norm) unclass(caret::confusionMatrix(fit, norm)$table)),
  recall = ranked@x.values[[1]][-1], precision = ranked@y.values[[1]][-1],
  density = stats::density(truth, n = 32768)[c("x", "y")] |> lapply(`[`, seq(1, 32768, length.out = 8))
)
