# Records the modelling calls that the script makes.
#
# The functions are traced in their namespaces, so `caret::train` counts and their callers and
# promises stay as they are. No argument is looked at until the call has returned.

fits <- function(...) stats::setNames(rep("fit", ...length()), c(...))
WATCHED <- list(
  base = c(set.seed = "seed"),
  stats = c(fits("lm", "glm", "step"), predict = "predict"),
  caret = c(
    train = "train", rfe = "selection", sbf = "selection", createDataPartition = "partition",
    createFolds = "partition", createMultiFolds = "partition", createResample = "partition",
    createTimeSlices = "partition", groupKFold = "partition", upSample = "transform",
    downSample = "transform", preProcess = "preparation", dummyVars = "preparation",
    predict.train = "predict", confusionMatrix = "scores",
    fits("knn3", "knnreg", "avNNet", "plsda")
  ),
  caretEnsemble = c(caretList = "list", caretStack = "stack", caretEnsemble = "stack"),
  SuperLearner = c(
    SuperLearner = "super learner", CV.SuperLearner = "super learner",
    recombineSL = "super learner", predict.SuperLearner = "predict"
  ),
  recipes = c(prep = "preparation", bake = "transform", juice = "transform"),
  glmnet = c(fits("glmnet"), cv.glmnet = "penalty", predict.glmnet = "predict"),
  kernlab = c(fits("ksvm"), predict = "predict"),
  rsample = c(initial_split = "partition"), caTools = c(sample.split = "partition"),
  rpart = fits("rpart"), randomForest = fits("randomForest"), ranger = fits("ranger"),
  gbm = c(fits("gbm"), predict.gbm = "predict"), earth = fits("earth"), C50 = fits("C5.0"),
  MASS = fits("lda", "qda", "rlm", "stepAIC"), nnet = fits("nnet", "multinom"),
  pls = fits("plsr", "pcr"), e1071 = fits("naiveBayes", "svm"), naivebayes = fits("naive_bayes"),
  klaR = fits("NaiveBayes"), ipred = fits("bagging"), arm = fits("bayesglm"),
  mboost = fits("glmboost"), xgboost = fits("xgboost", "xgb.train")
)
TRANSFORMERS <- c("preProcess", "dummyVars", "prcomp", "princomp")
# These only pass a call on: `lapply(models, predict)` is the script's own.
RELAYS <- c("base", "methods", "purrr", "magrittr", "rlang")
# An argument is evaluated a second time only if it calls nothing but these, which change nothing.
HARMLESS <- c(
  "(", "[", "[[", "$", "@", ":", "~", "-", "+", "*", "/", "^", "!", "&", "|", "==", "!=", "<", ">",
  "<=", ">=", "%in%", "::", "c", "list", "cbind", "data.frame", "as.data.frame", "as.matrix",
  "data.matrix", "factor", "as.factor", "as.numeric", "as.integer", "log", "sqrt", "nrow", "ncol",
  "names", "colnames", "setdiff", "which", "seq", "rep", "head", "tail", "subset", "select",
  "na.omit", "binomial", "gaussian", "poisson", "as.formula", "paste", "paste0", "floor", "round"
)

calls <- list()
draws <- list()
open_calls <- list()
paused <- FALSE
last_state <- NULL

stream_state <- function() {
  seed <- globalenv()$.Random.seed
  if (!is.null(seed)) jsonlite::base64_enc(writeBin(seed, raw(), endian = "little"))
}

# Evaluates something of our own, which is not recorded and leaves the stream as it was.
unnoticed <- function(expr) {
  seed <- globalenv()$.Random.seed
  was_paused <- paused
  paused <<- TRUE
  on.exit({
    paused <<- was_paused
    if (!is.null(seed)) {
      assign(".Random.seed", seed, globalenv())
    } else if (!is.null(globalenv()$.Random.seed)) {
      rm(".Random.seed", envir = globalenv())
    }
  })
  expr
}

# Notes that the stream has moved outside any recorded call.
note_draws <- function(line) {
  if (!identical(globalenv()$.Random.seed, last_state)) {
    draws[[length(draws) + 1L]] <<- list(line = line, step = length(calls))
  }
  last_state <<- globalenv()$.Random.seed
}

current_line <- function() {
  for (call in rev(sys.calls())) {
    where <- attr(call, "srcref")
    if (identical(attr(where, "srcfile"), script)) return(where[[1L]])
  }
  statement_line
}

# Whether the script made this frame's call, and not a package or a function that a model called.
is_the_scripts <- function(number, frames, parents) {
  reached_script <- FALSE
  # A caller that is not on the stack, such as a data mask, shows as the frame's own number.
  while (parents[number] > 0L && parents[number] < number) {
    number <- parents[number]
    home <- topenv(frames[[number]])
    if (!isNamespace(home)) {
      reached_script <- TRUE
    } else if (!getNamespaceName(home) %in% RELAYS) {
      is_modelling <- getNamespaceName(home) %in% names(WATCHED)
      if (is_modelling || !reached_script) return(FALSE)
    }
  }
  TRUE
}

is_paused <- function() paused || isTRUE(getOption("pyensemble.unrecorded"))

called_functions <- function(expr) {
  if (!is.call(expr) || identical(expr[[1L]], quote(`~`))) return(character())
  head <- all.names(expr[[1L]])
  c(head[length(head)], unlist(lapply(as.list(expr)[-1L], called_functions)))
}

# The call's arguments under their names; NULL for one that cannot safely be evaluated again.
given_arguments <- function(opened) {
  matched <- match.call(opened$definition, opened$call, envir = opened$caller)
  lapply(as.list(matched)[-1L], function(expr) {
    if (!is.null(observer$as_written) && is.call(expr)) expr <- observer$as_written(expr)
    used <- called_functions(expr)
    is_own <- vapply(used, function(name) {
      is.function(get0(name, globalenv(), inherits = FALSE))
    }, NA)
    if (all(used %in% HARMLESS) && !any(is_own)) attempt(eval(expr, opened$caller))
  })
}

is_table <- function(x) is.data.frame(x) || is.matrix(x)

# The call's data, as `data`, `outcome` and `weights`. A formula keeps only the columns it uses.
call_inputs <- function(kind, given) {
  if (is.null(names(given))) names(given) <- character(length(given))
  named <- function(...) Find(Negate(is.null), given[intersect(c(...), names(given))])
  if (kind == "scores") return(list())
  if (kind == "partition" && !is_table(given[[1L]])) return(list(outcome = given[[1L]]))
  if (kind %in% c("predict", "transform")) {
    return(list(data = Find(is_table, given[names(given) != "object"])))
  }
  outcome <- named("y", "Y", "grouping")
  data <- named("data", "X", "new_X")
  if (!is_table(data)) data <- Find(is_table, given[!names(given) %in% c("tuneGrid", "newX", "y")])
  formula <- Find(function(x) inherits(x, "formula"), given)
  if (is.null(formula)) {
    if (is.null(outcome) && length(given) > 1L && !nzchar(names(given)[2L])) outcome <- given[[2L]]
  } else if (is.data.frame(data)) {
    terms <- attr(stats::terms(formula, data = data), "term.labels")
    used <- c(if (length(formula) == 3L) all.vars(formula[[2L]]), all.vars(str2expression(terms)))
    data <- as.data.frame(data)[names(data) %in% used]
  }
  if (is_table(outcome) && NCOL(outcome) > 1L) outcome <- NULL
  list(data = data, outcome = outcome, weights = named("weights", "obsWeights"))
}

# A model reads text as a factor, in the order of this machine's locale.
with_factors <- function(x) {
  if (!is.data.frame(x)) return(if (is.character(x) && is.null(dim(x))) factor(x) else x)
  x <- as.data.frame(x)
  x[] <- lapply(x, with_factors)
  x
}

# pyensemble fits no lm or glm with an offset or without predictors, so a port has no such call.
is_for_statsmodels <- function(fit) {
  inherits(fit, "lm") && (!is.null(fit$offset) || !length(attr(fit$terms, "term.labels")))
}

describe_call <- function(opened, result) {
  given <- attempt(given_arguments(opened))
  kind <- opened$kind
  if (kind == "list" && length(opened$folds) == length(result)) {
    for (i in seq_along(result)) result[[i]]$control$index <- opened$folds[[i]]
  }
  if (kind == "predict" && inherits(opened$frame$object, TRANSFORMERS)) kind <- "transform"
  is_lookup <- kind == "predict" && any(startsWith(as.character(given$type), c("coef", "nonzero")))
  if (is_lookup || is_for_statsmodels(if (kind == "predict") opened$frame$object else result)) {
    return(list(kind = "other", arguments = list(), inputs = list(), models = list(), value = NULL))
  }
  inputs <- attempt(call_inputs(kind, given))
  arguments <- lapply(given[nzchar(names(given))], function(x) attempt(plain_argument(x)))
  formula <- Find(function(x) inherits(x, "formula"), given)
  arguments <- arguments[!vapply(given[names(arguments)], inherits, NA, "formula")]
  if (!is.null(formula)) arguments$formula <- plain_argument(formula)
  list(
    kind = kind, arguments = arguments,
    inputs = lapply(inputs, function(x) attempt(plain_value(with_factors(x)))),
    models = attempt(model_records(kind, result, inputs$data)),
    value = attempt(call_value(kind, opened$name, result))
  )
}

enter <- function(frame, name, kind) {
  if (is_paused()) return()
  frames <- sys.frames()
  parents <- sys.parents()
  number <- Position(function(other) identical(other, frame), frames)
  if (!is_the_scripts(number, frames, parents)) return()
  caller <- if (parents[number] < number) sys.frame(parents[number]) else emptyenv()
  is_running <- function(opened) any(vapply(frames, identical, NA, opened$frame))
  open_calls <<- Filter(is_running, open_calls)
  # A stepwise search refits its model as if from the script.
  is_fit <- function(opened) opened$kind == "fit"
  if (kind == "fit" && any(vapply(open_calls, is_fit, NA))) return()
  line <- current_line()
  if (!length(open_calls)) note_draws(line)
  opened <- list(
    frame = frame, name = name, kind = kind, line = line, before = stream_state(),
    call = sys.call(number), definition = sys.function(number), caller = caller
  )
  open_calls <<- c(open_calls, list(opened))
}

# caretList trims the folds from its members, so they are taken as each `train` returns.
keep_member_folds <- function(result) {
  last <- length(open_calls)
  is_member <- last && open_calls[[last]]$kind == "list" && inherits(result, "train")
  if (is_member && is.null(result$terms)) { # With a formula, `train` calls itself without one.
    open_calls[[last]]$folds <<- c(open_calls[[last]]$folds, list(result$control$index))
  }
}

leave <- function(frame, result) {
  number <- Position(function(opened) identical(opened$frame, frame), open_calls)
  if (is_paused()) return()
  if (is.na(number)) return(keep_member_folds(result))
  opened <- open_calls[[number]]
  open_calls <<- open_calls[seq_len(number - 1L)]
  # A generic's method runs under the same call, and an error that the script catches returns nothing.
  outer <- if (number > 1L) open_calls[[number - 1L]]
  is_method <- identical(outer$kind, opened$kind) && identical(outer$caller, opened$caller) &&
    identical(as.list(outer$call)[-1L], as.list(opened$call)[-1L])
  if (is_method || identical(result, quote(.no_result))) return()
  after <- stream_state()
  # R evaluates an argument when it is needed, which may be after the outer call has drawn.
  is_late <- !is.null(outer) && !identical(outer$before, opened$before)
  if (!is.null(outer) && !is_late) open_calls[[number - 1L]]["before"] <<- list(after)
  calls[[length(calls) + 1L]] <<- c(
    list(
      `function` = opened$name, line = opened$line, before = opened$before, after = after,
      late_in = if (is_late) outer$name
    ),
    unnoticed(describe_call(opened, result))
  )
  last_state <<- globalenv()$.Random.seed
}

watch <- function(package) {
  attached <- paste0("package:", package)
  home <- if (attached %in% search()) as.environment(attached) else asNamespace(package)
  for (name in intersect(names(WATCHED[[package]]), names(home))) {
    on_entry <- bquote(.(enter)(base::environment(), .(name), .(WATCHED[[package]][[name]])))
    on_exit <- bquote(.(leave)(base::environment(), base::returnValue(base::quote(.no_result))))
    suppressMessages(trace(name, on_entry, on_exit, print = FALSE, where = home))
  }
}

watch_packages <- function() {
  for (package in names(WATCHED)) {
    if (isNamespaceLoaded(package)) {
      watch(package)
    } else {
      setHook(packageEvent(package, "onLoad"), function(name, ...) unnoticed(watch(name)))
    }
  }
}
