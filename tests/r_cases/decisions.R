# caret's thresholder, lift and calibration.
library(caret)
set.seed(5)
rows <- data.frame(a = round(rnorm(90), 2), b = round(rnorm(90), 2))
rows$y <- factor(ifelse(rows$a + rnorm(90) > 0.5, "bad", "good"))
fitted <- function(method, scheme, ...) {
  control <- trainControl(scheme, 4, classProbs = TRUE, savePredictions = "all")
  set.seed(1)
  train(y ~ ., rows, method = method, trControl = control, ...)
}
cuts <- c(0.5, 0, 1, 0.2, 0.85)
knn <- fitted("knn", "cv", tuneGrid = data.frame(k = c(9, 5)))
scored <- data.frame(
  y = rows$y[1:30], p = round(plogis(2 * rows$a[1:30]), 1), q = plogis(rows$a[1:30] + rows$b[1:30])
)
scored$p[1:2] <- 0:1
odds <- qlogis(scored$q)
bad <- scored$y == "bad"
# glm's standard errors come from the step before its last, so it is restarted at the solution.
wald <- function(model) {
  model <- update(model, start = coef(model))
  unname(c(tail(coef(model), 1), tail(confint.default(model), 1)))
}
exact <- list(epsilon = 1e-14)
suppressWarnings(list(
  rows = rows, scored = scored,
  thresholds = list(
    glm = thresholder(fitted("glm", "boot"), cuts), knn = thresholder(knn, cuts),
    every = thresholder(knn, c(0.4, 0.6), final = FALSE, statistics = c("J", "Sensitivity"))
  ),
  lift = list(
    plain = lift(y ~ p, scored)$data, two = lift(y ~ q + p, scored, cuts = 4)$data,
    even = lift(y ~ p, scored, cuts = 11, class = "good")$data,
    given = lift(y ~ q, scored, cuts = c(0.2, 0.7, 0.5))$data, scores = lift(y ~ a, rows[1:12, ])$data
  ),
  calibration = list(
    plain = calibration(y ~ q, scored)$data, two = calibration(y ~ q + p, scored, cuts = 10)$data,
    given = calibration(y ~ p, scored, cuts = c(0.2, 0.5, 0.7), class = "good")$data
  ),
  slope = wald(glm(bad ~ odds, binomial, control = exact)),
  intercept = wald(glm(bad ~ 1, binomial, offset = odds, control = exact))
))
