# Helpers for the scripts that write this folder's files. Run those from the project's root.
source("tests/against_r/from_r_models.R")

# The object without any package's code. Functions keep only their arguments' names and their data.
stripped <- function(x) {
  if (is.environment(x)) return(globalenv())
  # A copy of xgboost 3's booster would lose its trees, which are behind a pointer.
  if (is.null(x) || is.symbol(x) || (inherits(x, "xgb.Booster") && identical(names(x), "ptr"))) return(x)
  kept <- attributes(x)
  is_s4 <- isS4(x)
  if (is.function(x)) {
    arguments <- lapply(formals(x), function(default) NULL)
    x <- as.function(c(arguments, list(NULL)), envir = globalenv())
    kept$srcref <- NULL
  } else if (is.call(x)) {
    x <- as.call(lapply(as.list(unclass(x)), function(part) if (missing(part)) quote(expr = ) else stripped(part)))
  } else if (is.list(x)) {
    x <- lapply(unclass(x), function(part) if (missing(part)) NULL else stripped(part))
    # caret's description of a method is its code and its text.
    if ("modelInfo" %in% names(x)) x$modelInfo <- x$modelInfo["library"]
  }
  for (name in names(kept)) attr(x, name) <- stripped(kept[[name]])
  if (is_s4) asS4(x) else x
}

# Saves the models under their names. `expected` holds
# what `predictor` gives for each on the rows `new`.
save_models <- function(file, models, predictor = predicted) {
  expected <- lapply(models, function(model) unname(suppressWarnings(predictor(model, new))))
  saved <- list2env(c(lapply(models, stripped), list(expected = expected, new = new)))
  path <- file.path("tests/r_compat/r_files", file)
  save(list = c(names(models), "expected", "new"), envir = saved, file = path, compress = "xz")
}

d <- d[1:70, ]
holed <- holed[1:70, ]
new <- new[1:12, ]
