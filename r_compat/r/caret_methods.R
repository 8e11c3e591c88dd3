# The R half of caret_methods.py. It drives a model's functions as caret's manual describes them
# under "Using your own model in train".

model_info <- function(name) caret::getModelInfo(name, regex = FALSE)[[1L]]

model_names <- function() names(caret::getModelInfo())

describe <- function(info) {
  list(
    label = info$label,
    libraries = as.character(info$library),
    types = info$type,
    parameters = setdiff(as.character(info$parameters$parameter), "parameter"),
    has_probabilities = is.function(info$prob),
    has_importance = is.function(info$varImp),
    takes_weights = "wts" %in% all.names(body(info$fit)),
    takes_missing = "Handle Missing Predictor Data" %in% info$tags
  )
}

# The arguments of the libraries' functions that the fit calls, and of their methods and helpers
# (earth.default, earth.fit, rpart.control), which is where extra arguments end up.
argument_names <- function(info) {
  called <- paste0(all.names(body(info$fit)), ".")
  found <- lapply(c(info$library, "caret", "stats"), function(package) {
    space <- asNamespace(package)
    related <- Filter(function(name) any(startsWith(paste0(name, "."), called)), ls(space))
    if (!package %in% info$library) related <- intersect(related, c("glm", "glm.control", "lm"))
    lapply(Filter(is.function, mget(related, space)), function(fun) names(formals(fun)))
  })
  supplied <- c("...", "x", "y", "data", "formula", "subset", "na.action", "object", "newdata")
  as.character(setdiff(unlist(found), c(supplied, as.character(info$parameters$parameter))))
}

default_grid <- function(info, x, y, length, search) {
  grid <- as.data.frame(info$grid(x = x, y = y, len = length, search = search))
  in_table_order(info, grid)
}

# Our tables rank a text parameter's values by their first appearance in the grid. Those of caret
# follow the levels that the method's own sorting leaves, and that of C5.0 makes new ones.
in_table_order <- function(info, grid) {
  if (is.null(info$sort) || is.null(info$loop) || nrow(grid) == 1L) return(grid)
  fits <- function(grid) lapply(info$loop(grid)$loop, as.character)
  sorted <- Filter(is.factor, info$sort(grid))
  for (name in intersect(names(sorted), names(grid))) {
    reordered <- grid[order(match(grid[[name]], levels(sorted[[name]]))), , drop = FALSE]
    # Seeds go to the fits in the loop's order, which must therefore stay.
    if (identical(fits(reordered), fits(grid))) grid <- reordered
  }
  grid
}

# For each fit, the rows of the grid that it predicts for, its own first.
fit_groups <- function(info, grid) {
  if (is.null(info$loop) || nrow(grid) == 1L) return(as.list(seq_len(nrow(grid))))
  row_of <- function(candidate) {
    same <- Map(function(column, value) column == as.vector(value), grid, candidate[names(grid)])
    which(Reduce(`&`, same))[1L]
  }
  plan <- info$loop(grid)
  lapply(seq_len(nrow(plan$loop)), function(i) {
    fitted <- as.list(plan$loop[i, , drop = FALSE])
    others <- if (i <= length(plan$submodels)) plan$submodels[[i]]
    rows <- vapply(seq_len(NROW(others)), function(j) {
      row_of(utils::modifyList(fitted, as.list(others[j, , drop = FALSE])))
    }, 0L)
    unique(c(row_of(fitted), rows))
  })
}

# -1 if the first of two candidates is the simpler, 1 if the second is, 0 if neither.
simpler_of <- function(info, pair) {
  if (is.null(info$sort)) return(0L)
  pair$.side <- c(-1L, 1L)
  sign(info$sort(pair)$.side[1L] + info$sort(pair[2:1, ])$.side[1L])
}

fit_model <- function(info, x, y, weights, candidate, final, class_probs, extra) {
  # Many models' code expects caret on the search path, as it is under train().
  library(caret)
  if (!ncol(candidate)) candidate <- data.frame(parameter = "none")
  fit <- function(...) {
    info$fit(
      x = x, y = y, wts = weights, param = candidate, lev = if (is.factor(y)) levels(y) else NA,
      last = final, classProbs = class_probs, ...
    )
  }
  model <- do.call(fit, extra)
  if (isS4(model) || !is.list(model)) return(model)
  model$xNames <- colnames(x)
  model$problemType <- if (is.factor(y)) "Classification" else "Regression"
  model$tuneValue <- candidate
  model$obsLevels <- if (is.factor(y)) levels(y) else NA
  model$param <- extra
  model
}

# For each candidate: numbers or class positions, and a matrix of probabilities, as asked for.
predict_model <- function(info, model, x, candidates, labels, values, probabilities) {
  library(caret)
  submodels <- NULL
  if (nrow(candidates) > 1L) {
    varied <- names(info$loop(candidates)$submodels[[1L]])
    submodels <- candidates[-1L, varied, drop = FALSE]
  }
  each <- function(predict, convert) {
    made <- predict(modelFit = model, newdata = x, submodels = submodels)
    lapply(if (is.null(submodels)) list(made) else made, convert)
  }
  as_numbers <- function(made) {
    made <- if (is.list(made)) unlist(made) else made
    if (length(labels)) match(as.character(made), labels) - 1 else as.double(made)
  }
  by_class <- function(made) {
    as.double(unlist(as.data.frame(made)[labels], use.names = FALSE))
  }
  list(
    values = if (values) each(info$predict, as_numbers) else list(),
    probabilities = if (probabilities) each(info$prob, by_class) else list()
  )
}

importance <- function(info, model) {
  library(caret)
  table <- as.data.frame(info$varImp(model))
  table[vapply(table, is.numeric, NA)]
}
