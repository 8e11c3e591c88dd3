# Whole train() runs of lasso, ridge, enet, pcr, pda and glmboost.
source(file.path(case_folder, "_brief.R"), local = TRUE)

regressions <- c("lasso", "ridge", "enet", "pcr", "glmboost")
each <- function(label, ...) {
  setNames(lapply(regressions, function(method) brief_run(method = method, ...)), paste(regressions, label))
}
pruning <- expand.grid(mstop = c(20, 300, 150), prune = c("yes", "no"))
wide <- "y ~ (cyl + disp + hp + drat + wt + qsec)^2"
copies <- "y ~ . + I(2 * wt) + I(hp + disp)"

c(
  do.call(c, lapply(regressions, on_three, "regression")),
  on_three("glmboost", "binary"), on_three("pda", "binary"), on_three("pda", "multiclass"),
  each("at random", data = "boston", control = random_search, tuneLength = 4),
  each("within one SE", data = "cars", control = within_one_se, tuneLength = 4, seed = 2),
  each("with more columns than rows", data = "cars", formula = wide),
  each("with collinear columns", data = "cars", formula = copies),
  list(
    `lasso unscaled` = brief_run("boston", "lasso", normalize = FALSE),
    `pcr scaled` = brief_run("boston", "pcr", scale = TRUE, tuneLength = 11),
    `pcr with whole factors` = brief_run("mixed_regression", "pcr", tuneLength = 9),
    `pda at random` = brief_run("vehicle", "pda", control = random_search),
    `pda with whole factors` = brief_run("mixed_multiclass", "pda", control = within_one_se),
    `pda by log loss` = brief_run("pima", "pda", control = by_log_loss, tuneGrid = data.frame(lambda = c(0, 1, 500))),
    `glmboost weighted` = brief_run("mixed_regression", "glmboost", weighted = TRUE, tuneGrid = pruning),
    `glmboost pruned` = brief_run("cars", "glmboost", tuneGrid = pruning),
    `glmboost uncentred` = brief_run("cars", "glmboost", center = FALSE),
    `glmboost pruned classes` = brief_run("pima", "glmboost", tuneGrid = pruning, control = by_log_loss),
    `glmboost weighted classes` = brief_run("mixed_binary", "glmboost", weighted = TRUE, tuneGrid = pruning)
  )
)
