# What only training does: steps that new rows skip, steps on the outcome, and sampling.
source("tests/r_compat/r_files/saving.R")
options(warn = -1)
suppressMessages(library(recipes))

set.seed(1)
start <- recipe(y ~ a + b + c, d)
fitted <- function(recipe, method = "lm", ...) train(recipe, d, method = method, trControl = cv(d$y), ...)
# Like ROSE, this replaces the rows by as many others.
jittered <- function(x, y) list(x = x + rnorm(prod(dim(x))), y = y)
save_models("training_steps.RData", list(
  logged = start |> step_log(y, b) |> fitted(),
  skipped_root = start |> step_sqrt(y, skip = TRUE) |>
    fitted("glmnet", tuneGrid = data.frame(alpha = 1, lambda = 0.01), nlambda = 5),
  all_numeric = start |> step_BoxCox(y) |> step_impute_median(all_numeric()) |> step_YeoJohnson(y, c) |>
    step_range(a, y, b) |> step_normalize(all_numeric()) |> fitted(),
  filtered = start |> step_filter(a > -1) |> step_naomit(all_predictors()) |> step_center(a) |> fitted(),
  skipped_centre = start |> step_center(a, skip = TRUE) |> fitted(),
  sampled = train(two ~ a + b, d, method = "glm", trControl = once(d$two, sampling = jittered)),
  refused_outcome = start |> step_pca(all_numeric(), num_comp = 2, keep_original_cols = TRUE) |> fitted(),
  refused_columns = start |> step_rm(a, skip = TRUE) |> fitted()
))
