# Single earth fits: the forward pass, the subsets, the coefficients and the importances.
library(earth)

earth_fit <- function(data, ...) {
  parts <- case_split(data)
  fit <- suppressWarnings(earth(y ~ ., data = parts$train, ...))
  used <- which(t(fit$dirs) != 0)
  ranks <- evimp(fit, trim = FALSE)
  ranks <- unclass(ranks)[order(ranks[, "col"]), , drop = FALSE]
  list(
    data = data, arguments = list(...),
    used = I(used), dirs = I(t(fit$dirs)[used]), cuts = I(t(fit$cuts)[used]),
    selected = I(fit$selected.terms), gcv_per_subset = I(fit$gcv.per.subset),
    fit = c(fit$gcv, fit$rss, fit$grsq, fit$rsq),
    names = if (ncol(fit$coefficients) == 1) I(names(coef(fit))),
    importance = unname(ranks[, c("nsubsets", "gcv", "rss"), drop = FALSE]),
    predicted = unname(predict(fit, head(parts$test, 4), type = "response"))
  )
}

both_degrees <- function(names) {
  runs <- c(lapply(names, earth_fit), lapply(names, earth_fit, degree = 2))
  setNames(runs, paste(names, rep(1:2, each = length(names))))
}

c(
  both_degrees(c("cars", "boston", "servo", "mixed_regression", "pima", "mixed_binary", "iris", "glass")),
  list(
    third_degree = earth_fit("boston", degree = 3, nk = 41),
    ceiling = earth_fit("boston", nprune = 5),
    unpruned = earth_fit("cars", pmethod = "none"),
    unpruned_ceiling = earth_fit("boston", pmethod = "none", nprune = 6),
    no_penalty = earth_fit("cars", penalty = -1),
    no_threshold = earth_fit("cars", thresh = 0),
    high_threshold = earth_fit("boston", thresh = 0.02, penalty = 0),
    even_nk = earth_fit("boston", nk = 6),
    spans = earth_fit("boston", minspan = 1, endspan = 2, degree = 2),
    wide_spans = earth_fit("boston", minspan = 150, endspan = 30),
    short_queue = earth_fit("boston", degree = 2, fast.k = 5),
    shortest_queue = earth_fit("boston", degree = 2, fast.k = 1),
    no_ageing = earth_fit("boston", degree = 2, fast.k = 5, fast.beta = 0),
    no_queue = earth_fit("boston", degree = 2, fast.k = 0, nk = 41),
    logistic = earth_fit("pima", glm = list(family = "binomial")),
    logistic_classes = earth_fit("mixed_multiclass", glm = list(family = "binomial"), nprune = 6),
    counts = earth_fit("servo", glm = list(family = "poisson"))
  )
)
