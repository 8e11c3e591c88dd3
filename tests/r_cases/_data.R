# The data sets that cases share. Each has its outcome last, named y.

from_package <- function(name, package) {
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  found[[name]]
}

with_outcome <- function(frame, outcome) {
  y <- frame[[outcome]]
  frame <- frame[setdiff(names(frame), outcome)]
  frame$y <- y
  rownames(frame) <- NULL
  frame
}

# Heavily tied numbers, small and large factors and an ordered factor, under any task.
mixed_data <- function(task, missing = FALSE, n = 160) {
  withr::local_seed(11, .rng_sample_kind = "Rejection")
  frame <- data.frame(
    smooth = round(rnorm(n), 4),
    tied = round(rnorm(n), 1),
    count = rpois(n, 2),
    binary = rbinom(n, 1, 0.4),
    colour = factor(sample(c("red", "green", "blue"), n, TRUE), c("red", "green", "blue")),
    shop = factor(sample(letters[1:12], n, TRUE)),
    size = factor(sample(c("S", "M", "L", "XL"), n, TRUE), c("S", "M", "L", "XL"), ordered = TRUE)
  )
  signal <- with(frame, smooth + tied * binary + 0.4 * count + (colour == "green") +
    as.integer(shop) %% 3 / 2 + as.integer(size) / 3 + rnorm(n, sd = 0.8))
  frame$y <- switch(task,
    regression = round(signal, 1),
    binary = factor(ifelse(signal > quantile(signal, 0.58), "yes", "no"), c("yes", "no")),
    multiclass = cut(signal, quantile(signal, c(0, 0.3, 0.7, 1)), c("low", "mid", "high"), TRUE)
  )
  if (missing) for (name in c("smooth", "tied", "colour")) frame[sample(n, 14), name] <- NA
  frame
}

data_sets <- list(
  sonar = function() with_outcome(from_package("Sonar", "mlbench"), "Class"),
  pima = function() with_outcome(MASS::Pima.tr, "type"),
  iris = function() with_outcome(datasets::iris, "Species"),
  glass = function() with_outcome(MASS::fgl, "type"),
  vehicle = function() with_outcome(from_package("Vehicle", "mlbench")[1:240, ], "Class"),
  boston = function() with_outcome(MASS::Boston[seq(1, 506, 2), -12], "medv"),
  cars = function() with_outcome(datasets::mtcars, "mpg"),
  servo = function() with_outcome(from_package("Servo", "mlbench"), "Class"),
  mixed_binary = function() mixed_data("binary"),
  mixed_multiclass = function() mixed_data("multiclass"),
  mixed_regression = function() mixed_data("regression"),
  holes_binary = function() mixed_data("binary", missing = TRUE),
  holes_multiclass = function() mixed_data("multiclass", missing = TRUE),
  holes_regression = function() mixed_data("regression", missing = TRUE)
)

case_data <- function(name) data_sets[[name]]()

# Every fourth row is kept for testing.
case_split <- function(name) {
  frame <- case_data(name)
  held <- seq_len(nrow(frame)) %% 4 == 0
  list(train = frame[!held, ], test = frame[held, ])
}

predictors <- function(frame) frame[names(frame) != "y"]
