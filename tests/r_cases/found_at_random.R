# Small cases of the differences that random workflows brought to light.
set.seed(1)
x <- matrix(round(rnorm(60), 2), 15, dimnames = list(NULL, letters[1:4]))
signs <- predict(caret::preProcess(x, "spatialSign"), x)

# With these weights the reported AIC rises at a step, which ends the search early.
searched <- function(seed) {
  set.seed(seed)
  rows <- data.frame(matrix(round(rnorm(64), 2), 16), y = factor(rep(c("no", "yes"), 8)))
  w <- sample(c(0.5, 0.5, 1, 2.5), 16, TRUE)
  fit <- suppressWarnings(MASS::stepAIC(glm(y ~ ., binomial, rows, weights = w), trace = 0))
  could_go_on <- suppressWarnings(which.min(MASS::dropterm(fit)$AIC) > 1)
  if (could_go_on) list(rows = rows, weights = w, terms = I(labels(terms(fit))))
}
seed <- 0
while (is.null(stepwise <- searched(seed))) seed <- seed + 1

sampled <- function(models) {
  train_run(
    "pima", "C5.0",
    tuneGrid = expand.grid(trials = 1:2, model = models, winnow = FALSE),
    control = list(method = "cv", number = 2, sampling = "down")
  )
}

# Two trees tie on many rows. The draws for them continue until something else draws or seeds.
one_after_another <- function(fit) {
  parts <- case_split("pima")
  set.seed(1)
  model <- fit(parts$train)
  labels <- function() as.character(predict(model, parts$test))
  list(
    first = labels(), second = labels(),
    after_probabilities = { predict(model, parts$test, type = "prob"); labels() },
    after_scores = { caret::confusionMatrix(predict(model, parts$test), parts$test$y); labels() },
    after_a_draw = { runif(1); labels() },
    after_a_seed = { set.seed(2); labels() }, after_it_again = { set.seed(2); labels() }
  )
}

list(
  tied_votes = list(
    fit = one_after_another(function(rows) randomForest::randomForest(y ~ ., rows, ntree = 2)),
    train = one_after_another(function(rows) {
      caret::train(y ~ ., rows, method = "rf", ntree = 2, trControl = caret::trainControl("cv", 2))
    })
  ),
  tied_optimism = train_run(
    "pima", "rf",
    ntree = 2, tuneLength = 2, control = list(method = "optimism_boot", number = 2)
  ),
  spatial_sign = list(x = as.data.frame(x), hex = sprintf("%a", signs)),
  stepwise = stepwise,
  corrected_rlm = train_run(
    "cars", "rlm",
    formula = "y ~ wt + hp",
    control = list(method = "boot632", number = 3, selectionFunction = "oneSE")
  ),
  undrawn_rlm = train_run(
    "cars", "rlm",
    formula = "y ~ wt + hp", preProcess = "center",
    control = list(method = "cv", number = 3, search = "random", selectionFunction = "oneSE")
  ),
  # "zv" drops the rare column in the second resample, which leaves too few for mtry.
  failed_optimism = local({
    rows <- data.frame(x[, 1:2], rare = c(1, rep(0, 14)), y = x[, 3])
    index <- list(a = c(1:10, 1:5), b = c(2:11, 2:6))
    set.seed(1)
    model <- suppressWarnings(caret::train(
      y ~ ., rows,
      method = "ranger", num.trees = 5, preProcess = "zv",
      tuneGrid = data.frame(mtry = 3, splitrule = "variance", min.node.size = 2),
      trControl = caret::trainControl("optimism_boot", index = index)
    ))
    list(rows = rows, index = index, rmse = model$results$RMSE)
  }),
  rules_first = sampled(c("rules", "tree")),
  trees_first = sampled(c("tree", "rules"))
)
