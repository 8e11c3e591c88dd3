# Single splits, balanced classes and simulated data, each with the draw that follows it.
drawn <- function(value) {
  set.seed(23)
  list(value = value, next_draw = runif(1))
}
set.seed(8)
outcomes <- list(
  classes = sample(c("u", "B", "a"), 45, TRUE, c(0.5, 0.3, 0.2)),
  rare = factor(sample(rep(c("z", "m", "a", "q", "k"), c(20, 14, 11, 3, 1))), c("z", "q", "m", "k", "a")),
  counts = sample(c(10, 9, 2, NA), 50, TRUE, c(5, 4, 3, 1)),
  numbers = c(round(rnorm(98, 0, 30), 1), NA, NA),
  tied = pmax(rpois(70, 3), 2),
  few = round(runif(25), 2),
  scattered = rep(letters[1:12], 3)
)
split_up <- function(y) {
  data <- data.frame(y = y)
  list(
    y = y,
    shares = lapply(c(0.29, 0.5, 0.8, 7, 16), function(ratio) drawn(caTools::sample.split(y, ratio))),
    plain = drawn(rsample::initial_split(data, 0.7)$in_id),
    stratified = drawn(rsample::initial_split(data, 0.7, y)$in_id),
    coarse = drawn(rsample::initial_split(data, 0.5, y, breaks = 2, pool = 0.05)$in_id)
  )
}
simulate <- function(...) c(drawn(caret::twoClassSim(...)[-(1:3), ]), list(arguments = list(...)))
classes <- function(...) c(drawn(caret::twoClassSim(...)["Class"]), list(arguments = list(...)))
rows <- function(y) data.frame(row = seq_along(y))
list(
  splits = lapply(outcomes, split_up),
  up = drawn(caret::upSample(rows(outcomes$rare), outcomes$rare)),
  down = drawn(caret::downSample(rows(outcomes$classes), factor(outcomes$classes), yname = "kind")),
  simulated = list(
    simulate(n = 6, noiseVars = 2, corrVars = 3),
    simulate(n = 6, linearVars = 1, corrVars = 5, corrValue = 0.6),
    simulate(n = 6, linearVars = 0, corrVars = 3, corrValue = 0.5, corrType = "exch"),
    classes(n = 200), classes(n = 200, linearVars = 1, intercept = -1),
    classes(n = 200, linearVars = 5, mislabel = 0.3), classes(n = 200, linearVars = 0, ordinal = TRUE)
  )
)
