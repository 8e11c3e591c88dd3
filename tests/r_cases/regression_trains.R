# Whole train() runs of rlm, bayesglm, lmStepAIC and glmStepAIC.
source(file.path(case_folder, "_brief.R"), local = TRUE)

regressions <- c("rlm", "bayesglm", "lmStepAIC", "glmStepAIC")
each <- function(label, methods, ...) {
  setNames(lapply(methods, function(method) brief_run(method = method, ...)), paste(methods, label))
}
searches <- c("lmStepAIC", "glmStepAIC")
twelve <- paste("y ~", paste0("V", 1:12, collapse = " + "))

c(
  do.call(c, lapply(regressions, on_three, "regression")),
  on_three("bayesglm", "binary", control = by_log_loss),
  each("weighted, with whole factors", regressions, data = "mixed_regression", weighted = TRUE),
  each("on weighted classes", c("bayesglm", "glmStepAIC"), data = "mixed_binary", weighted = TRUE),
  each("with collinear columns", regressions[-1], data = "cars", formula = "y ~ . + I(2 * wt) + I(hp + disp)"),
  each("forward", searches, data = "boston", direction = "forward"),
  each("both ways", searches, data = "mixed_regression", direction = "both", formula = "y ~ ."),
  each("by BIC", "lmStepAIC", data = "boston", k = log(190)),
  each("in two steps", "lmStepAIC", data = "boston", steps = 2),
  list(
    `rlm at random` = brief_run("boston", "rlm", control = random_search, tuneLength = 2),
    `rlm within one SE` = brief_run("cars", "rlm", control = within_one_se),
    `rlm to the end` = brief_run("boston", "rlm", maxit = 200, acc = 1e-9),
    `bayesglm with normal priors` = brief_run("boston", "bayesglm", prior.df = Inf, prior.scale = 0.1),
    `bayesglm with t priors` = brief_run("pima", "bayesglm", prior.df = 7, prior.scale = 1, prior.mean = 0.1),
    `bayesglm unscaled` = brief_run("cars", "bayesglm", scaled = FALSE),
    `glmStepAIC pima` = brief_run("pima", "glmStepAIC"),
    `glmStepAIC sonar` = brief_run("sonar", "glmStepAIC", formula = twelve, control = by_log_loss),
    `glmStepAIC mixed_binary` = brief_run("mixed_binary", "glmStepAIC", formula = "y ~ ."),
    `glmStepAIC forward classes` = brief_run("mixed_binary", "glmStepAIC", direction = "forward")
  )
)
