# caret's partitions for each kind of outcome. Each entry continues the stream of the one before.
outcomes <- list(
  classes = case_data("sonar")$y[seq(1, 208, 5)],
  unsorted_levels = case_data("glass")$y[seq(1, 214, 4)],
  text = rep(c("b", "a", "c", "lone"), c(9, 14, 3, 1)),
  numbers = case_data("boston")$y[1:70],
  negative = case_data("mixed_regression")$smooth[1:45],
  tied = case_data("mixed_regression")$count[1:50],
  large = 1e5 + 37 * c(1:20, 5:14),
  few = c(2.5, 1, 7, 4)
)
partitions <- function(y, kind) {
  set.seed(3, sample.kind = kind)
  groups <- rep_len(c("p", "q", "a", "z", "q", "m"), length(y))
  list(
    y = y, kind = kind, groups = groups,
    partition = caret::createDataPartition(y, times = 2, p = 0.7),
    single = caret::createDataPartition(y, p = 0.55, list = FALSE),
    folds = caret::createFolds(y, k = 10),
    training = caret::createFolds(y, k = 3, returnTrain = TRUE),
    numbers = caret::createFolds(y, k = 4, list = FALSE),
    repeated = caret::createMultiFolds(y, k = 2, times = 2),
    bootstrap = caret::createResample(y, 2),
    grouped = caret::groupKFold(groups, k = 3),
    sliding = caret::createTimeSlices(y, length(y) %/% 2, horizon = 2, skip = 3),
    growing = caret::createTimeSlices(y, length(y) - 2, fixedWindow = FALSE),
    next_draw = runif(1)
  )
}
c(lapply(outcomes, partitions, "Rejection"), list(rounding = partitions(outcomes$numbers, "Rounding")))
