# Whole train() runs of C5.0, C5.0Tree and C5.0Rules, and direct calls of C5.0().
library(C50)

random <- list(method = "cv", number = 2, search = "random")
boosted <- expand.grid(trials = c(1, 2, 7), model = c("rules", "tree"), winnow = FALSE, stringsAsFactors = FALSE)

direct <- function(data, trials = 1, rules = FALSE, control = list(), weighted = FALSE) {
  parts <- case_split(data)
  x <- predictors(parts$train)
  new_rows <- head(predictors(parts$test), 15)
  set.seed(2)
  model <- C5.0(x, parts$train$y, trials, rules,
    weights = if (weighted) rep_len(1:3, nrow(x)), control = do.call(C5.0Control, control)
  )
  list(
    data = data, weighted = weighted,
    arguments = list(trials = trials, rules = rules, control = if (length(control)) control),
    next_draw = runif(1), sizes = model$size, usage = C5imp(model)[names(x), 1],
    predicted = predict(model, new_rows), probabilities = predict(model, new_rows, type = "prob"),
    first_trial = predict(model, new_rows, trials = 1, type = "prob")[, 1],
    output = if (trials == 1) model$output
  )
}

# A number and a factor that part the rows alike, so that the last bits of their scores decide.
tied <- function(seed) {
  set.seed(seed)
  side <- rep(0:1, c(7, 9))
  x <- data.frame(number = side, factor = factor(c("a", "b")[side + 1], ordered = seed %% 3 == 0))
  if (seed %% 2) x <- rev(x)
  y <- factor(replace(side, sample(16, 2), 2))
  weights <- round(runif(16, 0.5, 2), 4)
  model <- C5.0(x, y, weights = weights, control = C5.0Control(noGlobalPruning = TRUE, CF = 0.9))
  list(columns = names(x), y = as.character(y), weights = weights, root = root_of(model))
}
root_of <- function(model) sub('(?s).*?att="(\\w+)".*', "\\1", model$tree, perl = TRUE)

list(
  ties = lapply(1:60, tied),
  trains = list(
    sonar = train_run("sonar", "C5.0", tuneLength = 2),
    pima_random = train_run("pima", "C5.0", tuneLength = 3, control = random),
    holes_binary = train_run("holes_binary", "C5.0", tuneGrid = boosted),
    mixed_formula = train_run("mixed_binary", "C5.0", tuneLength = 2, formula = "y ~ ."),
    iris = train_run("iris", "C5.0"),
    glass = train_run("glass", "C5.0", tuneGrid = boosted),
    mixed_weighted = train_run("mixed_multiclass", "C5.0", tuneLength = 2, weighted = TRUE),
    tree_pima = train_run("pima", "C5.0Tree"),
    tree_holes = train_run("holes_multiclass", "C5.0Tree", weighted = TRUE),
    rules_mixed = train_run("mixed_binary", "C5.0Rules"),
    rules_vehicle = train_run("vehicle", "C5.0Rules", trials = 3)
  ),
  direct = list(
    tree = direct("holes_multiclass"),
    rules = direct("holes_binary", rules = TRUE),
    weighted = direct("mixed_binary", 5, weighted = TRUE),
    winnowed = direct("sonar", 4, TRUE, list(winnow = TRUE, seed = 1)),
    winnowed_holes = direct("holes_binary", 3, control = list(winnow = TRUE, seed = 1)),
    strict = direct("glass", 4, control = list(CF = 0.1, minCases = 4)),
    loose = direct("pima", 15, control = list(noGlobalPruning = TRUE, earlyStopping = FALSE))
  )
)
