# kknn, which has no build for the project's R. Run this with r-base=4.4 r-caret=7.0_1 r-kknn=1.4.1
# r-e1071 from conda-forge.
source("tests/r_compat/r_files/saving.R")
options(warn = -1)
suppressMessages(library(kknn))

set.seed(1)
d$rank <- ordered(d$three)
on <- function(outcome, kernel = "optimal", distance = 2, right = mixed, ...) {
  grid <- data.frame(kmax = 7, distance = distance, kernel = kernel)
  do.call(train, list(reformulate(right, outcome), quote(d), method = "kknn", tuneGrid = grid, trControl = once(d[[outcome]]), ...))
}
save_models("kknn.RData", list(
  y = on("y"),
  two = on("two", "triangular", 1, preProcess = "range"),
  three = on("three", "gaussian", 0.5),
  unscaled = on("y", scale = FALSE),
  refused_ties = on("y", right = "i"),
  refused_kernel = on("y", "rank"),
  refused_ordered = on("rank")
))
