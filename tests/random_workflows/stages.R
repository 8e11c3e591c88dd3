# The R half of stages.py.

# On tiny data, most of train's time goes into collecting garbage for system.time and into
# byte-compiling the body of foreach's loop. Neither changes a number.
without_overheads <- function(code) {
  swap <- function(name, value, space) {
    old <- get(name, space)
    unlockBinding(name, space)
    assign(name, value, space)
    lockBinding(name, space)
    old
  }
  collect <- swap("gc", function(...) NULL, baseenv())
  compile <- swap("comp", function(expr, ...) expr, asNamespace("foreach"))
  level <- compiler::enableJIT(0)
  on.exit({
    swap("gc", collect, baseenv())
    swap("comp", compile, asNamespace("foreach"))
    compiler::enableJIT(level)
  })
  code
}

fitted_scope <- function(code, rows, w, ...) {
  RNGkind("Mersenne-Twister", "Inversion", "Rejection")
  scope <- list2env(list(rows = rows, w = w, ...), parent = globalenv())
  without_overheads(eval(parse(text = code), scope))
  scope
}

# Classes as positions from 0.
numbers <- function(values) as.double(values) - is.factor(values)

model_stages <- function(model) {
  held_out <- as.data.frame(model$pred)
  if (nrow(held_out)) held_out$pred <- if (is.factor(held_out$obs)) {
    match(as.character(held_out$pred), levels(held_out$obs)) - 1
  } else {
    as.double(held_out$pred)
  }
  list(
    folds = as.double(unlist(model$control$index)) - 1,
    seeds = as.double(unlist(model$control$seeds)),
    held_out = held_out[setdiff(names(held_out), c("obs", "weights"))],
    results = as.data.frame(model$results),
    best_tune = model$bestTune
  )
}

predictions <- function(scope, probabilities) {
  flat <- function(table) as.double(as.matrix(table))
  if (!is.null(scope$stack)) {
    members <- predict(scope$models, scope$new, excluded_class_id = 0L)
    return(c(flat(members), flat(predict(scope$stack, scope$new))))
  }
  model <- scope$models[[1L]]
  values <- numbers(predict(model, scope$new))
  c(values, if (probabilities) flat(predict(model, scope$new, type = "prob")))
}

run <- function(code, rows, w, probabilities) {
  scope <- fitted_scope(code, rows, w)
  after_fitting <- runif(1)
  predicted <- without_overheads(predictions(scope, probabilities))
  models <- c(unclass(scope$models), if (!is.null(scope$stack)) list(scope$stack$ens_model))
  list(lapply(models, model_stages), after_fitting, predicted, runif(1))
}

# The same folds and grid, with other seeds for the fits.
rerun <- function(code, rows, w, probabilities, resamples, number) {
  seeds <- lapply(seq_len(resamples), function(i) number * 1e5 + i * 100 + 1:99)
  reseeded <- function(...) caret::trainControl(..., seeds = c(seeds, number))
  scope <- fitted_scope(code, rows, w, trainControl = reseeded)
  list(list(model_stages(scope$models[[1L]])), 0, predictions(scope, probabilities), 0)
}
