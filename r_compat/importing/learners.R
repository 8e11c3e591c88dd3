# Describes each learner's fitted parameters, in the terms of describe.R.
# `n` is the number of training rows and `y` their outcome, where the learner has kept them.

describe_learner <- function(model) {
  described <- get(paste0("describe_", method_of(model)))(model$finalModel)
  described["y"] <- list(outcome_numbers(described[["y"]], model))
  described
}

describe_greedy <- function(fit) {
  list(weights = numbers(fit$model_weights), rmse = fit$RMSE, max_iter = fit$max_iter)
}

describe_linear <- function(fit, triangle, pivot) {
  # The triangle is there even after trimming, when summary() no longer works.
  errors <- rep(NA_real_, length(fit$coefficients))
  kept <- seq_len(fit$rank)
  if (!is.null(triangle) && fit$rank > 0) {
    errors[pivot[kept]] <- sqrt(diag(chol2inv(triangle[kept, kept, drop = FALSE])))
  }
  list(
    coefficients = numbers(fit$coefficients),
    unscaled_errors = numbers(errors),
    has_intercept = attr(fit$terms, "intercept") == 1,
    has_offset = !is.null(fit[["offset"]]),
    rank = fit$rank,
    df_residual = fit$df.residual,
    y = fit[["model"]][[".outcome"]]
  )
}

describe_lm <- function(fit) {
  facts <- tryCatch(suppressWarnings(stats::summary.lm(fit)), error = function(e) NULL)
  c(describe_linear(fit, fit$qr[["qr"]], fit$qr$pivot), list(
    sigma = c(facts$sigma, NA_real_)[1], r_squared = c(facts$r.squared, NA_real_)[1]
  ))
}

describe_glm <- function(fit) {
  weights <- fit[["weights"]]
  pearson <- if (!is.null(weights)) sum((weights * fit$residuals^2)[weights > 0]) else
    if (fit$family$family == "gaussian") fit$deviance else NA_real_
  c(describe_linear(fit, fit[["R"]], fit$qr$pivot), list(
    family = fit$family$family, link = fit$family$link, pearson = pearson, n = fit$df.null + 1,
    deviance = fit$deviance, null_deviance = fit$null.deviance, aic = fit$aic,
    iterations = fit$iter, converged = fit$converged
  ))
}

describe_glmnet <- function(fit) {
  loadNamespace("Matrix")
  list(
    kind = class(fit)[1],
    has_offset = isTRUE(fit$offset),
    lambdas = numbers(fit$lambda),
    slopes = lapply(unname(c(list(), fit$beta)), function(beta) numbers(as.matrix(beta))),
    intercepts = numbers(matrix(fit$a0, ncol = length(fit$lambda))),
    explained = numbers(fit[["dev.ratio"]]),
    n = fit$nobs
  )
}

describe_lda <- function(fit) {
  c(lapply(fit[c("prior", "counts", "means", "scaling")], numbers), list(n = fit$N))
}

describe_knn <- function(fit) {
  x <- as.matrix(fit$learn$X)
  list(x = if (!is.character(x)) numbers(x), y = fit$learn$y, k = fit$k)
}

describe_nnet <- function(fit) {
  list(
    sizes = numbers(fit$n), weights = numbers(fit$wts), loss = fit$value,
    converged = fit$convergence == 0, softmax = fit$softmax, entropy = fit$entropy,
    linout = fit$nsunits < fit$nunits, n = nrow(fit$fitted.values)
  )
}

describe_svmRadial <- function(fit) {
  slots <- attributes(fit)
  each <- function(part) lapply(if (is.list(part)) unname(part) else list(part), numbers)
  scaling <- if (is.list(slots$scaling)) slots$scaling
  list(
    type = slots$type,
    sigma = unname(attr(slots$kernelf, "kpar")$sigma),
    rows = each(slots$alphaindex), vectors = each(slots$xmatrix), coefficients = each(slots$coef),
    offsets = numbers(slots$b),
    sigmoids = lapply(Filter(is.list, slots$prob.model), function(s) numbers(c(s$A, s$B))),
    scaled = numbers(scaling$scaled),
    x_scaling = lapply(unname(scaling$x.scale), numbers),
    y_scaling = lapply(unname(scaling$y.scale), numbers),
    y = if (is.character(slots$lev)) slots$lev[slots$ymatrix],
    n = length(slots$ymatrix)
  )
}

describe_rpart <- function(fit) {
  frame <- fit$frame
  bare <- function(names) gsub("`", "", names, fixed = TRUE)
  splits <- if (is.null(fit$splits)) matrix(0, 0, 5) else fit$splits
  y <- fit[["y"]]
  c(lapply(frame[setdiff(names(frame), c("var", "n"))], numbers), list(
    size = numbers(frame$n),
    method = fit$method,
    control = fit$control[c("minsplit", "minbucket", "maxdepth", "maxcompete", "maxsurrogate")],
    usesurrogate = fit$control$usesurrogate,
    number = numbers(rownames(frame)),
    is_leaf = numbers(frame$var == "<leaf>"),
    splits = numbers(splits),
    split_columns = numbers(match(bare(rownames(splits)), bare(names(fit$ordered))) - 1),
    level_sides = numbers(fit$csplit),
    y = if (fit$method == "class" && !is.null(y)) attr(fit, "ylevels")[y] else y,
    n = frame$n[1]
  ))
}

describe_gbm <- function(fit) {
  field <- function(position) numbers(unlist(lapply(fit$trees, `[[`, position)))
  kept <- fit[["data"]][["y"]]
  list(
    distribution = fit$distribution$name,
    start = fit$initF, bag_fraction = fit$bag.fraction,
    sizes = numbers(lengths(lapply(fit$trees, `[[`, 1))),
    column = field(1), split = field(2), children = lapply(3:5, field), gain = field(6),
    value = field(8),
    level_sides = lapply(fit$c.splits, numbers),
    n_levels = numbers(fit$var.type),
    levels = lapply(unname(fit$var.levels), function(one) if (is.character(one)) texts(one)),
    y = switch(fit$distribution$name,
      bernoulli = , adaboost = if (!is.null(kept)) fit$obsLevels[2 - kept],
      multinomial = NULL,
      kept
    ),
    n = NROW(fit$fit)
  )
}

describe_rf <- function(fit) {
  forest <- fit$forest
  if (is.null(forest)) return(list(has_forest = FALSE))
  used <- row(forest$nodestatus) <= forest$ndbigtree[col(forest$nodestatus)]
  left <- if (fit$type == "regression") forest$leftDaughter else forest$treemap[, 1, ]
  list(
    has_forest = TRUE,
    sizes = numbers(forest$ndbigtree),
    is_leaf = numbers(forest$nodestatus[used] == -1),
    left = numbers(left[used]), column = numbers(forest$bestvar[used]),
    split = numbers(forest$xbestsplit[used]), value = numbers(forest$nodepred[used]),
    n_levels = numbers(forest$ncat),
    levels = lapply(unname(forest$xlevels), function(one) if (is.character(one)) texts(one)),
    cutoff = numbers(forest$cutoff), mtry = fit$mtry,
    corrects_bias = !is.null(fit$coefs),
    importance = numbers(fit[["importance"]]),
    importance_errors = numbers(fit[["importanceSD"]]),
    # A regression forest keeps its outcome only to within rounding.
    y = if (fit$type != "regression") fit[["y"]],
    n = length(fit[["y"]])
  )
}
