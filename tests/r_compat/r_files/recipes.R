# Every step of a recipe, predicting rows with gaps and new levels.
source("tests/r_compat/r_files/saving.R")
options(warn = -1)
suppressMessages(library(recipes))

set.seed(1)
start <- function(outcome = "y", data = d) recipe(reformulate(c(mixed, "l", "s"), outcome), data)
fitted <- function(recipe, method = "lm", data = d, outcome = "y", ...) {
  train(recipe, data, method = method, trControl = cv(data[[outcome]]), tuneLength = 1, ...)
}
dummies <- function(recipe, ...) step_dummy(recipe, all_nominal_predictors(), ...)
new <- within(with_holes(new), s[1] <- "unseen")
new$i[2] <- NA
filled <- function(recipe) {
  recipe |> step_impute_median(a) |> step_impute_mean(b, c, i) |> step_impute_mode(o) |>
    step_unknown(f) |> step_novel(s)
}
save_models("recipes.RData", list(
  scaled = start(data = holed) |> filled() |> step_log(b, base = 2, offset = 1) |> step_YeoJohnson(c) |>
    step_range(a, min = -1) |> step_center(b) |> step_scale(c, factor = 2) |> dummies() |>
    step_zv(all_predictors()) |> fitted(data = holed),
  reduced = start("two") |> filled() |> step_other(f, s, threshold = 0.24) |> dummies(one_hot = TRUE) |>
    step_rm(l) |> step_nzv(all_predictors()) |> step_lincomb(all_predictors()) |>
    step_corr(all_predictors(), threshold = 0.6) |> step_normalize(all_predictors()) |>
    step_pca(all_predictors(), num_comp = 3) |> fitted("glm", outcome = "two"),
  centred_pca = start() |> filled() |> step_rm(s) |>
    step_pca(a, b, c, threshold = 0.8, options = list(center = TRUE, scale. = TRUE)) |>
    step_rm(f) |> fitted(),
  factors = start("three") |> filled() |> fitted("rpart", outcome = "three", tuneGrid = data.frame(cp = 0.001)),
  neighbours = recipe(y ~ a + b + c + l + five, holed) |> update_role(five, new_role = "id") |>
    step_impute_knn(a, b, c, neighbors = 3) |> fitted(data = holed),
  refused_steps = recipe(y ~ a + b + c, d) |> step_sqrt(b) |> step_poly(c) |> step_impute_mean(a) |> fitted()
), function(model, rows) tryCatch(predicted(model, rows), error = conditionMessage))
