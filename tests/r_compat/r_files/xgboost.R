# xgbTree and xgbLinear, which caret can fit only with xgboost 1 or older. Each age of xgboost saves
# a booster in another form, so run this once in each of these environments from conda-forge:
#   r-base=3.6 r-caret=6.0_88 r-xgboost=0.90 (whose R package calls itself 0.82)
#   r-base=4.0 r-caret=6.0_93 r-xgboost=1.2.0
#   r-base=4.0 r-caret=6.0_93 r-xgboost=1.4.2
#   r-base=4.2 r-caret=6.0_94 r-xgboost=1.7.6
source("tests/r_compat/r_files/saving.R")
options(warn = -1)
set.seed(1)
new <- with_holes(new, c("a", "b"))

grid <- function(...) {
  usual <- list(nrounds = 3, max_depth = 3, eta = 0.4, gamma = 0, colsample_bytree = 1, min_child_weight = 1, subsample = 1)
  expand.grid(modifyList(usual, list(...)))
}
on <- function(outcome, tuneGrid = grid(), ..., method = "xgbTree", data = d, trControl = once(d[[outcome]])) {
  do.call(train, list(reformulate(setdiff(mixed, outcome), outcome), quote(data),
    method = method, tuneGrid = tuneGrid, trControl = trControl, na.action = quote(na.pass), nthread = 1, ...
  ))
}
penalties <- data.frame(nrounds = 2, lambda = 0.1, alpha = 0.1, eta = 0.3)
holed <- with_holes(d, c("a", "b"))
models <- list(
  y = on("y", data = holed),
  two = on("two", grid(nrounds = 2:3, subsample = 0.7), trControl = cv(d$two), preProcess = c("center", "scale")),
  three = on("three"),
  pruned = on("y", grid(gamma = 0.5, max_depth = 5)),
  weighted = on("two", weights = d$b, base_score = 0.3),
  linear = on("two", penalties, method = "xgbLinear"),
  forest = on("three", grid(nrounds = 2, max_depth = 1, colsample_bytree = 0.5), num_parallel_tree = 2),
  counts = on("i", objective = "count:poisson"),
  gamma = on("y", objective = "reg:gamma"),
  tweedie = on("y", objective = "reg:tweedie"),
  shares = on("y", objective = "reg:logistic", data = within(d, y <- y / max(y))),
  matrix = train(as.matrix(d[numeric]), d$y, "xgbTree", tuneGrid = grid(), trControl = once(d$y), nthread = 1),
  refused_gblinear = on("y", penalties, method = "xgbLinear", booster = "gblinear"),
  refused_stopped = on("y", grid(nrounds = 9),
    early_stopping_rounds = 1, verbose = 0,
    watchlist = list(test = xgboost::xgb.DMatrix(model.matrix(reformulate(mixed), d)[, -1], label = -d$y))
  )
)
release <- paste(unlist(packageVersion("xgboost"))[1:2], collapse = ".")
save_models(sprintf("xgboost_%s.RData", release), models, function(model, rows) {
  if (is.null(model$terms)) rows <- as.matrix(rows[numeric])
  predicted(model, rows)
})
