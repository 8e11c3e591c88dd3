# Writes a case's result as JSON that keeps R's types and every bit of each double.

tagged <- function(type, ...) list(`__type__` = jsonlite::unbox(type), ...)

encode_values <- function(x) {
  type <- typeof(x)
  values <- as.vector(unclass(x))
  if (type == "double" && any(is.infinite(values))) {
    values <- ifelse(is.na(values), NA, sprintf("%.17g", values))
  }
  tagged(type, values = values)
}

encode <- function(x) {
  if (is.null(x)) {
    return(NULL)
  }
  if (is.data.frame(x)) {
    return(tagged("frame", names = names(x), columns = unname(lapply(x, function(v) encode(I(v))))))
  }
  if (is.list(x)) {
    return(lapply(unclass(x), encode))
  }
  if (is.factor(x)) {
    ordered <- jsonlite::unbox(is.ordered(x))
    return(tagged("factor", codes = as.integer(x), levels = levels(x), ordered = ordered))
  }
  if (length(dim(x)) > 1) {
    return(tagged("array", shape = dim(x), data = encode_values(x)))
  }
  if (length(x) == 1 && !inherits(x, "AsIs")) {
    return(tagged("scalar", data = encode_values(x)))
  }
  encode_values(x)
}

package_versions <- function() {
  referees <- c(
    "caret", "caretEnsemble", "SuperLearner", "randomForest", "gbm", "rpart", "glmnet", "kernlab",
    "nnet", "MASS", "pls", "ipred", "naivebayes", "klaR", "ranger", "xgboost", "earth", "pROC"
  )
  installed <- referees[nzchar(vapply(referees, function(p) system.file(package = p), ""))]
  versions <- lapply(setNames(nm = installed), function(p) packageDescription(p)$Version)
  c(list(R = as.character(getRversion())), versions)
}

# Attached packages hide functions (recipes has a `step`) and change what caret does (gam, in sbf).
detach_extras <- function() {
  kept <- c("base", getOption("defaultPackages"), "caret", "caretEnsemble", "ggplot2", "lattice")
  for (package in setdiff(.packages(), kept)) {
    suppressWarnings(detach(paste0("package:", package), character.only = TRUE, force = TRUE))
  }
}

run_case <- function(folder, name) {
  detach_extras()
  on.exit(detach_extras())
  RNGkind("Mersenne-Twister", "Inversion", "Rejection")
  scope <- new.env(parent = globalenv())
  scope$case_folder <- folder
  for (shared in c("_data.R", "_train.R")) sys.source(file.path(folder, shared), scope)
  path <- file.path(folder, paste0(name, ".R"))
  utils::capture.output(value <- suppressMessages(suppressWarnings(
    source(path, local = scope, encoding = "UTF-8")$value
  )))
  stamped <- list(versions = lapply(package_versions(), jsonlite::unbox), value = encode(value))
  as.character(jsonlite::toJSON(stamped, digits = I(17), na = "null", null = "null"))
}
