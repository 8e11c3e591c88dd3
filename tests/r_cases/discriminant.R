# MASS on awkward columns and classes, and max.col's draws.

with_sum <- function(frame) cbind(sum = frame[[1]] + frame[[2]], frame)
posterior <- function(learner, training, test, ...) {
  predict(learner(predictors(training), training$y, ...), predictors(test))$posterior
}
iris <- case_split("iris")
sonar <- case_split("sonar")
vehicle <- case_split("vehicle")

set.seed(5)
scores <- matrix(sample(c(-Inf, -1, 0, 1, 1 + 6e-6, 1 + 1.2e-5, 2), 1000, TRUE), 200)
scores[c(3, 250)] <- NA

list(
  lda = posterior(MASS::lda, iris$train, iris$test),
  qda = posterior(MASS::qda, iris$train, iris$test),
  collinear = posterior(MASS::lda, with_sum(iris$train), with_sum(iris$test)),
  few_rows = posterior(MASS::lda, sonar$train[seq(1, 156, 5), ], sonar$test),
  coarse = posterior(MASS::lda, vehicle$train, vehicle$test, tol = 0.2),
  prior = posterior(MASS::lda, iris$train, iris$test, prior = c(0.1, 0.2, 0.7)),
  absent_class = posterior(MASS::lda, iris$train[iris$train$y != "setosa", ], iris$test,
    prior = c(0.1, 0.2, 0.7)
  ),
  scaling = MASS::lda(predictors(iris$train), iris$train$y)$scaling,
  ties = list(scores = scores, chosen = withr::with_seed(1, c(max.col(scores), runif(1))))
)
