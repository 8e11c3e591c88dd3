# Describes caret's fitted objects as nested lists of plain values, for reading.py.
# A bare value of length one arrives in Python as a scalar; numbers() and texts() never do.

numbers <- function(x) if (!is.null(x)) array(as.double(x), if (is.matrix(x)) dim(x) else length(x))
texts <- function(x) if (!is.null(x)) as.list(as.character(x))
code <- function(x) {
  paste(trimws(deparse(x, 500L, backtick = TRUE, control = "digits17")), collapse = " ")
}

describe_object <- function(object) {
  if (inherits(object, "train") && !inherits(object, "train.recipe")) {
    list(kind = "train")
  } else if (inherits(object, "caretStack")) {
    list(kind = "stack", excluded = object[["excluded_class_id"]])
  } else if (inherits(object, "caretList") || is_list_of_trains(object)) {
    list(kind = "list", names = texts(names(object)), length = length(object))
  } else {
    list(kind = class(object)[1])
  }
}

is_list_of_trains <- function(x) {
  is.list(x) && !is.object(x) && length(x) > 0 && all(vapply(x, inherits, NA, "train"))
}

method_of <- function(model) {
  if (inherits(model$finalModel, "greedyMSE")) "greedy" else model$method
}

describe_train <- function(model) {
  final <- model$finalModel
  rows <- training_rows(model)
  list(
    classes = if (model$modelType == "Classification") texts(model$levels),
    columns = input_columns(model, rows$x),
    formula = describe_formula(model),
    preprocessing = describe_preprocessing(model$preProcess),
    learner_names = if (!isS4(final)) texts(final[["xNames"]]),
    learner_contrasts = if (!isS4(final)) contrast_names(final[["contrasts"]]),
    arguments = texts(c(names(model$dots), if (!isS4(final)) names(final[["param"]]))),
    rows = rows,
    tuning = describe_tuning(model),
    control = describe_control(model$control)
  )
}

# ---- Inputs ----

prototype <- function(model) {
  shape <- model[["ptype"]]
  if (is.null(shape) && !is.null(model$trainingData)) shape <- training_rows(model)$x
  if (is.null(shape) || is.data.frame(shape)) return(shape)
  as.data.frame(as.matrix(shape))
}

input_columns <- function(model, rows) {
  shape <- prototype(model)
  if (is.null(shape)) return(NULL)
  # These learners' own levels leave out those that no training row had.
  final <- model$finalModel
  known <- if (!is.null(model$terms)) model$xlevels else
    if (inherits(final, "rpart")) attr(final, "xlevels") else if (!isS4(final)) final[["xlevels"]]
  unname(Map(function(name, values) {
    levels <- known[[name]]
    if (is.null(levels)) levels <- levels(values)
    if (is.null(levels) && is.character(rows[[name]])) levels <- sort(unique(rows[[name]]))
    list(name = name, kind = column_kind(values), levels = texts(levels))
  }, names(shape), shape))
}

column_kind <- function(values) {
  if (!is.null(dim(values))) "matrix"
  else if (is.ordered(values)) "ordered"
  else if (is.factor(values)) "factor"
  else if (typeof(values) %in% c("integer", "double")) "number"
  else typeof(values)
}

contrast_names <- function(contrasts) {
  lapply(contrasts, function(given) if (is.character(given)) given else "a matrix of your own")
}

describe_formula <- function(model) {
  terms <- model[["terms"]]
  if (is.null(terms)) return(NULL)
  variables <- as.list(attr(terms, "variables"))[-1]
  classes <- attr(terms, "dataClasses")
  ordered <- names(classes)[classes == "ordered"]
  list(
    left = code(terms[[2]]),
    right = code(terms[[3]]),
    has_offset = !is.null(attr(terms, "offset")),
    names = texts(model$coefnames),
    contrasts = contrast_names(model$contrasts),
    ordered = texts(ordered),
    polynomials = lapply(
      unname(unique(lengths(model$xlevels[ordered]))), function(n) numbers(stats::contr.poly(n))
    ),
    variables = unname(Map(function(variable, fitted, label) {
      c(list(code = code(variable), levels = texts(model$xlevels[[label]])), learned_by(fitted))
    }, variables, as.list(attr(terms, "predvars"))[-1], names(classes)[seq_along(variables)]))
  )
}

# What poly() and scale() wrote into their own calls when they met the training rows.
learned_by <- function(fitted) {
  if (!is.call(fitted)) return(NULL)
  coefs <- fitted[["coefs"]]
  if (is.list(coefs)) {
    if (!is.null(coefs[["alpha"]])) coefs <- list(coefs)
    return(list(poly = lapply(unname(coefs), lapply, numbers)))
  }
  given <- Filter(is.numeric, as.list(fitted)[c("center", "scale")])
  list(scale = lapply(given, unname))
}

# The kept predictors, and the outcome as the learner saw it.
training_rows <- function(model) {
  kept <- model$trainingData
  if (is.null(kept) || !".outcome" %in% names(kept)) return(NULL)
  kept <- as.data.frame(kept)
  terms <- model[["terms"]]
  y <- kept$.outcome
  if (!is.null(terms)) {
    response <- all.vars(terms[[2]])
    renamed <- which(names(kept) == ".outcome")
    if (length(renamed) == length(response)) names(kept)[renamed] <- response
    y <- tryCatch(suppressWarnings(eval(terms[[2]], kept, baseenv())), error = function(e) NULL)
  }
  used <- setdiff(seq_len(nrow(kept)), model[["na.action"]])
  plain <- vapply(kept, function(values) is.atomic(values) && is.null(dim(values)), NA)
  x <- kept[used, plain & !names(kept) %in% c(".outcome", ".weights"), drop = FALSE]
  x[] <- lapply(x, function(values) if (is.factor(values)) values else as.vector(unclass(values)))
  list(x = x, y = outcome_numbers(y[used], model))
}

# Numbers as they are, and classes as positions from 0.
outcome_numbers <- function(y, model) {
  if (is.null(y)) return(NULL)
  is_class <- model$modelType == "Classification"
  numbers(if (is_class) match(as.character(y), model$levels) - 1 else as.vector(y))
}

describe_preprocessing <- function(fitted) {
  if (is.null(fitted)) return(NULL)
  rotation <- if (!is.null(fitted$rotation)) as.matrix(fitted$rotation)
  power <- function(one) if (is.list(one)) one$lambda else one
  list(
    steps = lapply(fitted$method, texts),
    has_wildcards = length(unlist(fitted$wildcards)) > 0,
    box_cox = lapply(fitted$bc, function(one) numbers(c(one$lambda, one$fudge))),
    yeo_johnson = lapply(fitted$yj, function(one) unname(as.double(power(one)))),
    centres = as.list(fitted$mean),
    scales = as.list(fitted$std),
    medians = as.list(fitted$median),
    ranges = lapply(as.data.frame(fitted$ranges), numbers),
    bounds = numbers(if (is.null(fitted$rangeBounds)) 0:1 else fitted$rangeBounds),
    donors = lapply(as.data.frame(fitted$data), numbers),
    k = fitted$k,
    averages_donors = identical(body(fitted$knnSummary), body(mean)),
    rotated = texts(rownames(rotation)),
    rotation = numbers(rotation)
  )
}

# ---- Resampling ----

describe_control <- function(control) {
  bounds <- control$predictionBounds
  rule <- control$selectionFunction
  if (is.function(rule)) {
    same <- function(name) identical(body(rule), body(getExportedValue("caret", name)))
    rule <- c(Filter(same, c("oneSE", "tolerance")), "best")[1]
  }
  kept <- c(
    "method", "number", "repeats", "p", "search", "initialWindow", "horizon", "fixedWindow", "skip",
    "savePredictions", "classProbs", "returnData", "returnResamp"
  )
  c(lapply(setNames(nm = kept), function(name) control[[name]]), list(
    selection = rule,
    sampling = if (is.list(control$sampling)) control$sampling$name else control$sampling,
    has_bounds = if (is.logical(bounds)) any(bounds, na.rm = TRUE) else !all(is.na(bounds)),
    fold_names = texts(names(control[["index"]])),
    index = lapply(unname(control[["index"]]), numbers),
    index_out = lapply(unname(control[["indexOut"]]), numbers),
    seeds = if (is.list(control$seeds)) lapply(unname(control$seeds), numbers)
  ))
}

describe_tuning <- function(model) {
  best <- as.data.frame(model$bestTune)
  results <- as.data.frame(model$results)
  grid <- if (nrow(results)) results[names(best)] else best
  key <- function(table) do.call(paste, unname(table[names(best)]))
  chosen <- match(key(best), key(grid))
  # Tables of the best candidate alone need not name it.
  candidate <- function(table) {
    named <- all(names(best) %in% names(table))
    numbers(if (named) match(key(table), key(grid)) else rep(chosen, nrow(table))) - 1
  }
  scores <- function(table, names) lapply(table[intersect(names, names(table))], numbers)
  # caret garbles this table when a class shares its name with a parameter, such as C.
  is_garbled <- isTRUE(model$control$classProbs) && any(model$levels %in% names(best))
  pred <- as.data.frame(if (!is_garbled) model[["pred"]])
  pred <- pred[!is.na(pred[["rowIndex"]]), , drop = FALSE]
  resample <- as.data.frame(model[["resample"]])
  metrics <- setdiff(model$perfNames, names(best))
  list(
    metric = model$metric,
    maximize = model$maximize,
    metrics = texts(metrics),
    grid = lapply(grid[names(grid) != "parameter"], numbers),
    n_candidates = nrow(grid),
    best = chosen - 1,
    results = if (nrow(results)) scores(results, c(metrics, paste0(metrics, "SD"))),
    resample = if (nrow(resample)) {
      c(fold_labels(resample), list(
        candidate = candidate(resample), scores = scores(resample, metrics)
      ))
    },
    held_out = if (nrow(pred)) {
      c(describe_held_out(pred, model), list(candidate = candidate(pred)))
    }
  )
}

fold_labels <- function(table) {
  if (is.null(table[["Resample"]])) return(NULL)
  labels <- as.character(table[["Resample"]])
  list(fold_names = texts(unique(labels)), fold = numbers(match(labels, unique(labels)) - 1))
}

describe_held_out <- function(pred, model) {
  classes <- as.character(model$levels)
  has_probabilities <- isTRUE(model$control$classProbs) && all(classes %in% names(pred))
  c(fold_labels(pred), list(
    rows = numbers(pred[["rowIndex"]] - 1),
    values = outcome_numbers(pred[["pred"]], model),
    observed = outcome_numbers(pred[["obs"]], model),
    weights = numbers(pred[["weights"]]),
    probabilities = if (has_probabilities) numbers(as.matrix(pred[classes]))
  ))
}

# ---- R's own predictions, to check an import against ----

# The rows with the types that the models were fitted to. A formula such as y ~ . - id still asks
# for the column that it leaves out, so absent ones are filled in.
conformed <- function(rows, models) {
  shapes <- do.call(c, unname(lapply(models, function(model) as.list(prototype(model)))))
  shapes <- shapes[!duplicated(names(shapes))]
  known <- do.call(c, unname(lapply(models, `[[`, "xlevels")))
  list2DF(Map(function(shape, name) {
    values <- rows[[name]]
    if (is.null(values)) values <- rep(c(known[[name]], levels(shape), "1")[1], nrow(rows))
    if (is.factor(shape)) return(factor(values, levels(shape), ordered = is.ordered(shape)))
    if (is.character(shape)) return(as.character(values))
    if (is.logical(shape)) return(as.logical(values))
    structure(as.double(values), class = oldClass(shape))
  }, shapes, names(shapes)))
}

r_predictions <- function(object, rows, type) {
  # Settling ties draws random numbers, which must not move the user's stream.
  keeping_stream(suppressWarnings(if (inherits(object, "caretStack")) {
    numbers(as.matrix(stats::predict(object, conformed(rows, object$models))))
  } else {
    rows <- conformed(rows, list(object))
    made <- stats::predict(object, rows, type = type, na.action = stats::na.pass)
    if (type == "prob") numbers(as.matrix(made)) else outcome_numbers(made, object)
  }))
}
