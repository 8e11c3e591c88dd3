# Runs a validation's script, and reads each stage out of the models that it fitted.

run_script <- function(sections, inputs) {
  # The script reads its inputs from a file; here they are in memory already.
  scope <- new.env(parent = list2env(list(readRDS = function(...) inputs), parent = globalenv()))
  run <- function(code) {
    seconds <- system.time(eval(parse(text = code), scope), gcFirst = FALSE)[["elapsed"]]
    list(seconds = seconds, state = globalenv()$.Random.seed)
  }
  list(scope = scope, sections = lapply(sections, run))
}

# The model, with its predictors for the training rows and for the new ones.
fitted_part <- function(scope, name, is_meta) {
  if (is_meta) {
    z <- function(...) {
      excluded <- scope$stack$excluded_class_id
      as.data.frame(predict(scope$models, ..., excluded_class_id = excluded))
    }
    y <- scope$y[scope$models[[1L]]$pred$rowIndex]
    return(list(model = scope$stack$ens_model, x = z(), y = y, new_x = z(scope$inputs$newdata)))
  }
  model <- scope$models[[name]]
  predictors <- function(rows) {
    if (is.null(model$terms)) return(rows[names(model$ptype)])
    terms <- stats::delete.response(model$terms)
    frame <- stats::model.frame(terms, rows, na.action = stats::na.pass, xlev = model$xlevels)
    stats::model.matrix(terms, frame, contrasts = model$contrasts)[, model$coefnames, drop = FALSE]
  }
  list(
    model = model, x = predictors(scope$training), y = scope$y,
    new_x = predictors(scope$inputs$newdata)
  )
}

# Factors as positions from 0, as in our own matrices.
encoded <- function(table) {
  as.data.frame(lapply(as.data.frame(table), function(x) as.double(x) - is.factor(x)))
}

held_out_means <- function(model) {
  if (is.null(model$pred)) return(data.frame(row = integer()))
  columns <- if (model$modelType == "Classification") levels(model) else "pred"
  pred <- as.data.frame(model$pred)
  by_row <- function(column) as.vector(tapply(pred[[column]], pred$rowIndex, mean))
  data.frame(row = sort(unique(pred$rowIndex)) - 1L, lapply(stats::setNames(nm = columns), by_row))
}

record <- function(part) {
  model <- part$model
  resampled <- as.data.frame(model$resample)
  list(
    design = encoded(part$x),
    outcome = encoded(part$y),
    classes = if (is.factor(part$y)) as.character(levels(model)) else character(),
    index = as.list(unname(model$control$index)),
    index_out = as.list(unname(model$control$indexOut)),
    seeds = as.double(unlist(model$control$seeds)),
    results = as.data.frame(model$results),
    resampled = resampled[match(names(model$control$index), resampled$Resample), , drop = FALSE],
    best_tune = model$bestTune,
    held_out = held_out_means(model)
  )
}

# The same model on the same resamples and grid: from another seed, or else with the same seeds and
# the predictors changed in their last bits. `choice` is the row of its results to keep whatever
# the scores say.
rerun <- function(part, number, reseed, choice, steps, weights) {
  model <- part$model
  grid <- model$results[names(model$bestTune)]
  control <- model$control
  if (reseed) {
    control$seeds <- NA
  } else {
    numeric <- vapply(as.data.frame(part$x), is.numeric, NA)
    part$x[, numeric] <- part$x[, numeric] * (1 + number * .Machine$double.eps)
  }
  control$selectionFunction <- function(x, ...) {
    match(do.call(paste, grid[choice, , drop = FALSE]), do.call(paste, x[names(grid)]))
  }
  set.seed(number)
  again <- do.call(caret::train, c(
    list(
      x = part$x, y = part$y, method = model$modelInfo, preProcess = steps, weights = weights,
      metric = model$metric, trControl = control, tuneGrid = grid
    ),
    model$dots
  ))
  type <- if (is.factor(part$y)) "prob" else "raw"
  list(
    results = as.data.frame(again$results),
    held_out = held_out_means(again),
    predictions = encoded(predict(again, part$new_x, type = type))
  )
}

package_version_of <- function(name) utils::packageDescription(name)$Version
