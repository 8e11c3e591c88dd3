# R's own predictions, to check an import against. See live_r.py.

# An environment may hold a whole session, and only mboost's hold fitted parameters.
save_alone <- function(object, path) {
  left_out <- function(e) if (!is.environment(e) || !all(c("ens", "xselect") %in% names(e))) ""
  saveRDS(object, path, compress = FALSE, refhook = left_out)
}

loaded <- function(path, name) {
  if (is.null(name)) return(readRDS(path))
  scope <- new.env()
  load(path, scope)
  scope[[name]]
}

# Today's caretEnsemble assumes that an old stack left out the first class.
excluding <- function(stack, class_id) {
  stack$excluded_class_id <- as.integer(class_id)
  stack
}

# The columns that a model was fitted to, if it has a record of them.
prototype <- function(model) {
  shape <- if (is.null(model[["ptype"]])) model[["trainingData"]] else model[["ptype"]]
  if (is.matrix(shape)) shape <- as.data.frame(shape)
  as.list(shape)[setdiff(names(shape), c(".outcome", ".weights"))]
}

# The rows with the types that the models were fitted to. A formula such as y ~ . - id still asks
# for the column that it leaves out, so absent ones are filled in.
conformed <- function(rows, models) {
  shapes <- c(do.call(c, unname(lapply(models, prototype))), as.list(rows))
  shapes <- shapes[!duplicated(names(shapes))]
  known <- do.call(c, unname(lapply(models, `[[`, "xlevels")))
  list2DF(Map(function(shape, name) {
    values <- rows[[name]]
    if (is.null(values)) values <- rep(c(known[[name]], levels(shape), "1")[1], nrow(rows))
    if (is.factor(shape)) return(factor(values, levels(shape), ordered = is.ordered(shape)))
    if (is.character(shape)) return(as.character(values))
    if (is.logical(shape)) return(as.logical(values))
    if (is.matrix(shape)) return(as.matrix(values))
    structure(as.double(values), class = oldClass(shape))
  }, shapes, names(shapes)), nrow(rows))
}

# The same for a bare model, whose terms tell the types of the columns that it leaves out.
filled <- function(rows, model) {
  kinds <- attr(model[["terms"]], "dataClasses")
  known <- c(model[["xlevels"]], attr(model, "xlevels"))
  for (name in setdiff(intersect(names(kinds), all.vars(model[["terms"]])), names(rows))) {
    level <- c(known[[name]], "1")[1]
    rows[[name]] <- switch(kinds[[name]], numeric = 1, logical = TRUE, character = level,
      factor(level, ordered = kinds[[name]] == "ordered")
    )
  }
  rows
}

# A forest of votes gives its classes' shares, since its labels are drawn wherever those tie.
ranger_predictions <- function(forest, rows) {
  by_votes <- forest$treetype == "Classification"
  made <- stats::predict(forest, rows, predict.all = by_votes)$predictions
  if (by_votes) sapply(seq_along(forest$forest$levels), function(k) rowMeans(made == k)) else made
}

r_predictions <- function(object, rows, package, ...) {
  loadNamespace(package)
  made <- suppressWarnings(if (inherits(object, "caretStack")) {
    stats::predict(object, conformed(rows, object$models))
  } else if (inherits(object, "train")) {
    stats::predict(object, conformed(rows, list(object)), na.action = stats::na.pass, ...)
  } else if (inherits(object, "ranger")) {
    ranger_predictions(object, rows)
  } else {
    rows <- if (inherits(object, "glmnet")) as.matrix(rows) else filled(rows, object)
    stats::predict(object, rows, ...)
  })
  if (inherits(object, c("rfe", "sbf")) && is.data.frame(made)) made <- made[names(made) != "pred"]
  if (is.data.frame(made)) as.matrix(made) else made
}
