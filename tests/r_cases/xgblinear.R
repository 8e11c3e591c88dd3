# xgbLinear: whole train() runs of caret's method, repaired as xgbTree is.
source(file.path(case_folder, "_brief.R"), local = TRUE)
source(file.path(case_folder, "_xgbtree.R"), local = TRUE)

# The repaired functions call whatever `original` is by then.
original <- caret::getModelInfo("xgbLinear", regex = FALSE)[[1]]
linear <- modifyList(original, c(repaired[c("fit", "predict", "prob")], list(varImp = NULL)))
train <- function(..., method) caret::train(..., method = linear)
short <- expand.grid(nrounds = c(8, 3), lambda = c(5, 0), alpha = 0.5, eta = 0.01)

c(
  on_three("xgbLinear", "regression", tuneGrid = short),
  on_three("xgbLinear", "binary", tuneGrid = short, control = by_log_loss),
  on_three("xgbLinear", "multiclass", tuneGrid = short),
  list(
    `default grid` = brief_run("cars", "xgbLinear", tuneLength = 2, control = within_one_se),
    `at random` = brief_run("pima", "xgbLinear", control = random_search),
    weighted = brief_run("boston", "xgbLinear", tuneGrid = short, weighted = TRUE),
    `weighted classes` = brief_run("pima", "xgbLinear", tuneGrid = short, weighted = TRUE),
    subsampled = brief_run("boston", "xgbLinear", tuneGrid = short, subsample = 0.6, max_depth = 2)
  )
)
