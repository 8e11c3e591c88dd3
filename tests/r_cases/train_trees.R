# Whole train() runs of rpart, rpart2 and treebag, each with its unscaled importances.

boot <- list(method = "boot", number = 2)
random <- list(method = "cv", number = 3, search = "random")

# train_run keeps the name `control` for trainControl, so rpart's own arrives as `limits`.
fitted <- NULL
train <- function(..., limits = NULL) {
  fitted <<- if (is.null(limits)) {
    caret::train(...)
  } else {
    caret::train(..., control = do.call(rpart::rpart.control, limits))
  }
}

run <- function(...) {
  record <- train_run(...)
  arguments <- record$call$arguments
  names(record$call$arguments) <- if (length(arguments)) sub("^limits$", "control", names(arguments))
  table <- caret::varImp(fitted, scale = FALSE)$importance
  c(record, list(predictors = rownames(table), importance = table$Overall))
}

# R ranks rules differently when it keeps exactly two of them.
two_rules <- list(minsplit = 6, maxcompete = 1, maxsurrogate = 2)

list(
  rpart_sonar = run("sonar", "rpart", control = boot),
  rpart_loss = run("holes_binary", "rpart",
    tuneLength = 8, weighted = TRUE, parms = list(loss = matrix(c(0, 1, 3, 0), 2))
  ),
  rpart_glass = run("glass", "rpart", control = random, parms = list(split = "information")),
  rpart_prior = run("holes_multiclass", "rpart",
    limits = two_rules, tuneLength = 6, parms = list(prior = c(0.25, 0.25, 0.5))
  ),
  rpart_boston = run("boston", "rpart", formula = "y ~ .", tuneLength = 30),
  rpart_holes = run("holes_regression", "rpart",
    limits = two_rules, weighted = TRUE, tuneGrid = data.frame(cp = c(0.002, 0))
  ),
  rpart2_pima = run("pima", "rpart2", tuneLength = 5),
  rpart2_holes = run("holes_binary", "rpart2", limits = list(maxsurrogate = 0), control = random),
  rpart2_iris = run("iris", "rpart2", tuneGrid = data.frame(maxdepth = c(4, 1, 2))),
  rpart2_mixed = run("mixed_multiclass", "rpart2", weighted = TRUE, limits = list(minbucket = 2)),
  rpart2_servo = run("servo", "rpart2", control = boot),
  rpart2_boston = run("boston", "rpart2", tuneLength = 6),
  treebag_pima = run("pima", "treebag", control = boot),
  treebag_holes = run("holes_binary", "treebag", nbagg = 4),
  treebag_iris = run("iris", "treebag", nbagg = 6, limits = list(minsplit = 10)),
  treebag_mixed = run("mixed_multiclass", "treebag", nbagg = 4),
  treebag_cars = run("cars", "treebag", nbagg = 5, limits = list(minsplit = 4, xval = 0)),
  treebag_regression = run("holes_regression", "treebag", nbagg = 5)
)
