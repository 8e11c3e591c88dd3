# ranger, earth, C5.0 and the relatives of lm, for every task and with their options.
source("tests/r_compat/r_files/saving.R")
options(warn = -1)

# mboost keeps its steps in its functions' environment, from which this copies only the numbers.
without_environments <- stripped
stripped <- function(x) {
  if (!inherits(x, "mboost")) return(without_environments(x))
  plain <- without_environments(x)
  steps <- mget(c("ens", "xselect", "nu", "mstop", "fit"), environment(x$mstop))
  environment(plain$mstop) <- list2env(lapply(steps, stripped), parent = globalenv())
  plain
}

grid <- data.frame
on <- function(method, outcome, tuneGrid = NULL, ..., data = d, right = c(numeric, "o", "l")) {
  control <- once(data[[outcome]])
  formula <- reformulate(right, outcome)
  do.call(train, list(formula, quote(data), method = method, tuneGrid = tuneGrid, trControl = control, ...))
}
whole <- function(method, outcome, tuneGrid = NULL, ..., x = d[mixed], trControl = once(d[[outcome]])) {
  do.call(train, list(x, d[[outcome]], method, tuneGrid = tuneGrid, trControl = trControl, ...))
}
for_each <- function(method, outcomes, ...) {
  setNames(lapply(outcomes, function(outcome) on(method, outcome, ...)), paste0(method, "_", outcomes))
}
on_own_columns <- function(model, rows) {
  rows <- if (is.null(model$terms)) rows[names(model$ptype)] else rows
  if (model$control$classProbs || is.na(model$levels[1])) return(predicted(model, rows))
  as.character(predict(model, rows))
}
tasks <- c("y", "two", "three")

set.seed(1)
forest <- function(splitrule) grid(mtry = 3, splitrule = splitrule, min.node.size = 5)
factors <- function(outcome, rule, how, ...) {
  whole("ranger", outcome, forest(rule), num.trees = 5, respect.unordered.factors = how, ...,
    x = d[c(mixed, "l", "s")]
  )
}
# Before 0.11.5, ranger counted the outcome among the columns.
old <- on("ranger", "y", forest("variance"), num.trees = 3)
old$finalModel$forest <- within(unclass(old$finalModel$forest), {
  dependent.varID <- 2
  split.varIDs <- lapply(split.varIDs, function(id) id + (id >= 2))
  is.ordered <- c(is.ordered, TRUE)
}) |> structure(class = "ranger.forest")
save_models("ranger.RData", c(for_each("ranger", tasks, forest("extratrees"), num.trees = 4), list(
  ordered = factors("three", "gini", "order", keep.inbag = TRUE),
  partition = factors("y", "variance", "partition", keep.inbag = TRUE, importance = "impurity"),
  ignored = factors("two", "gini", "ignore"),
  votes = factors("two", "gini", "order", trControl = trainControl("none")),
  old = old
)), on_own_columns)
save_models("ranger_bare.RData", list(
  regression = ranger::ranger(y ~ a + b + f + o + l, d, num.trees = 4),
  probability = ranger::ranger(three ~ a + f + s, d, num.trees = 4, probability = TRUE, respect.unordered.factors = "order"),
  xy = ranger::ranger(x = d[numeric], y = d$two, num.trees = 4, probability = TRUE)
), function(model, rows) as.matrix(predict(model, rows)$predictions))

set.seed(1)
save_models("earth.RData", c(
  for_each("earth", tasks, grid(nprune = 5, degree = 2), nk = 9),
  for_each("gcvEarth", tasks, grid(degree = 1), nk = 7),
  list(
    factors = whole("earth", "y", grid(nprune = 8, degree = 2), nk = 11, x = d[c(mixed, "l")]),
    weighted = on("earth", "y", grid(nprune = 4, degree = 1), nk = 5, weights = d$b, linpreds = 1),
    constant = on("earth", "two", grid(nprune = 1, degree = 1), nk = 3),
    refused_glm = on("earth", "i", grid(nprune = 3, degree = 1), glm = list(family = "poisson"), right = "a")
  )
), on_own_columns)

set.seed(1)
steps <- function(prune) grid(mstop = 30, prune = prune)
save_models("small.RData", c(
  for_each("lasso", "y", grid(fraction = 0.6)),
  for_each("ridge", "y", grid(lambda = 0.1)),
  for_each("enet", "y", grid(lambda = 0.1, fraction = 0.6)),
  for_each("pcr", "y", grid(ncomp = 2), scale = TRUE),
  for_each("rlm", "y", grid(intercept = TRUE, psi = "psi.hampel")),
  for_each("lmStepAIC", "y", trace = 0),
  for_each("glmStepAIC", tasks[1:2], trace = 0),
  for_each("bayesglm", tasks[1:2]),
  for_each("glmboost", tasks[1:2], steps("no")),
  for_each("pda", tasks[2:3], grid(lambda = 2)),
  list(
    lasso_wide = on("lasso", "y", grid(fraction = 0.5), data = d[1:6, ]),
    lasso_unscaled = on("lasso", "y", grid(fraction = 0.3), normalize = FALSE),
    rlm_factors = whole("rlm", "y", grid(intercept = FALSE, psi = "psi.huber"), weights = d$b),
    step_factors = whole("lmStepAIC", "y", trace = 0, x = d[c(mixed, "l", "s")]),
    step_to_nothing = on("glmStepAIC", "two", trace = 0, k = 1000),
    glmboost_pruned = on("glmboost", "two", grid(mstop = 40, prune = "yes"), right = c("c", "i")),
    glmboost_uncentred = on("glmboost", "y", steps("no"), center = FALSE),
    refused_family = on("glmboost", "i", steps("no"), family = mboost::Poisson(), right = c("a", "b"))
  )
), on_own_columns)

set.seed(1)
plain_levels <- function(rows) within(rows, levels(f)[4] <- "e-e")
d <- plain_levels(d)
new <- with_holes(plain_levels(new))
c50 <- function(outcome, model, trials, ..., x = d[c(mixed, "s")]) {
  whole("C5.0", outcome, grid(trials = trials, model = model, winnow = FALSE), ..., x = x)
}
save_models("c50.RData", c(
  lapply(c(tree_two = "two", tree_three = "three"), function(y) whole("C5.0Tree", y, x = d[c(mixed, "s")])),
  lapply(c(rules_two = "two", rules_three = "three"), function(y) whole("C5.0Rules", y, x = d[c(mixed, "s")])),
  list(
    boosted = c50("three", "tree", 4),
    boosted_rules = c50("two", "rules", 4),
    holed = c50("three", "tree", 1, x = plain_levels(holed)[mixed], weights = d$b),
    level_by_level = c50("three", "tree", 1, control = C50::C5.0Control(subset = FALSE), x = d[c("f", "s", "o")]),
    level_rules = c50("three", "rules", 1, control = C50::C5.0Control(subset = FALSE), x = d[c("f", "s", "o")]),
    refused_fuzzy = c50("two", "tree", 1, control = C50::C5.0Control(fuzzyThreshold = TRUE))
  )
), function(model, rows) as.matrix(predict(model, rows[names(model$ptype)], type = "prob")))
