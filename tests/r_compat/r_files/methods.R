# Every method for every task, then options, bare models and stacks.
source("tests/r_compat/r_files/saving.R")
options(warn = -1)

for (outcome in c("y", "two", "three")) {
  y <- d[[outcome]]
  set.seed(1)
  save_models(paste0(outcome, ".RData"), lapply(c(specs(y), further_specs(y)), function(spec) {
    # A dummy column would leave qda and the kernel densities without variance.
    right <- if (spec$method %in% c("qda", "nb", "naive_bayes")) c("a", "b") else c("a", "b", "i", "l")
    do.call(train, c(list(reformulate(right, outcome), quote(d), trControl = once(y)), spec))
  }))
}

set.seed(1)
gaussian_bayes <- function(method, ...) {
  single(method, d[mixed], d$three, tuneGrid = data.frame(..., usekernel = FALSE, adjust = 1))
}
save_models("options.RData", list(
  treebag = single("treebag", d[mixed], d$two),
  treebag_regression = single("treebag", d[mixed], d$y),
  nb = gaussian_bayes("nb", fL = 1),
  naive_bayes = gaussian_bayes("naive_bayes", laplace = 1),
  multinom = single("multinom", d[mixed], d$three),
  pls = single("pls", d[numeric], d$y, scale = TRUE),
  gbm = single("gbm", d[mixed], d$two),
  rf = single("rf", d[mixed], d$two, ntree = 5),
  rpart = single("rpart", holed[mixed], d$three),
  poisson_gbm = single("gbm", d[numeric], d$i, distribution = "poisson"),
  poisson_glmnet = single("glmnet", d[numeric], d$i, family = "poisson"),
  bounded = single("lm", d[numeric], d$y, trControl = once(0, predictionBounds = c(1.5, NA))),
  prepared = single("lm", d[mixed], d$y, preProcess = c("BoxCox", "pca")),
  formula = by_formula(log(y) ~ poly(a, 2) * l + scale(b) + factor(i) + o + s + I(c^2 / 3)),
  scaled_column = by_formula(y ~ a + b, data = within(d, a <- scale(a))),
  tuned = train(two ~ a + b, d, method = "knn", tuneLength = 2, trControl = cv(d$two)),
  unsaved = train(y ~ a + f, d, method = "lm", trControl = trainControl("cv", 2))
), function(model, rows) {
  if (is.matrix(model$trainingData$a)) rows$a <- as.matrix(rows$a)
  predicted(model, if (is.null(model$terms)) rows[names(model$ptype)] else rows)
})

set.seed(1)
x <- as.matrix(d[numeric])
save_models("bare.RData", list(
  lm = lm(log(y) ~ a * f + poly(b, 2) + o, holed[!is.na(holed$b), ]),
  lm_without_intercept = lm(y ~ f + a - 1, d, weights = b),
  glm = glm(two ~ a + s + l, binomial, d),
  glm_numbers = glm(i ~ a + f, poisson, d),
  rpart = rpart::rpart(three ~ a + log(b) + f + o, holed),
  rpart_regression = rpart::rpart(y ~ a + b + l, d),
  randomForest = randomForest::randomForest(two ~ a + b + f, d, ntree = 5),
  ordered_forest = randomForest::randomForest(y ~ a + o, d, ntree = 5),
  randomForest_xy = randomForest::randomForest(d[mixed], d$y, ntree = 5),
  gbm = gbm::gbm(as.integer(l) ~ a + b + f + o, "bernoulli", d, n.trees = 5, n.minobsinnode = 3),
  gbm_regression = gbm::gbm(y ~ a + log(b), "gaussian", d, n.trees = 5, n.minobsinnode = 3),
  glmnet = glmnet::glmnet(x, d$y, alpha = 0.5, nlambda = 8),
  glmnet_classes = glmnet::glmnet(x, d$two, "binomial", nlambda = 8)
), function(model, rows) {
  as.matrix(if (inherits(model, "glmnet")) {
    predict(model, as.matrix(rows[numeric]), s = 0.02, type = "response")
  } else if (inherits(model, c("glm", "gbm"))) {
    predict(model, rows, type = "response", n.trees = 5)
  } else if (identical(model$type, "classification")) {
    predict(model, rows, type = "prob")
  } else {
    predict(model, rows)
  })
})

set.seed(1)
members <- function(outcome, ...) {
  y <- d[[outcome]]
  chosen <- specs(y, c("rpart", "glm"))
  caretList(reformulate(c("a", "b", "f"), outcome), d, trControl = cv(y), tuneList = chosen, ...)
}
whole <- members("two", trim = FALSE)
save_models("stacks.RData", list(
  trimmed = stacked(members("two"), "greedy", d$two),
  whole = stacked(whole, "glm", d$two),
  regression = stacked(members("y", trim = FALSE), "lm", d$y)
))

# Stacks as other versions of caretEnsemble lay them out, over the members `whole`.
chances <- function(class, rows) sapply(whole, function(m) predict(m, rows, type = "prob")[[class]])
held_out <- function(column, ...) {
  sapply(whole, function(m) as.data.frame(m$pred)[do.call(order, as.list(m$pred)[c(...)]), column])
}
stack_on <- function(z, y, ...) {
  meta <- train(z, y, method = "glm", trControl = trainControl("cv", 2, classProbs = TRUE))
  structure(list(models = whole, ens_model = meta, error = meta$results, ...), class = "caretStack")
}
version_2 <- function(class) {
  y <- d$two[held_out("rowIndex", "Resample", "rowIndex")[, 1]]
  stack_on(held_out(class, "Resample", "rowIndex"), y, fitted_to = class)
}
save_models("versions.RData", list(
  first_class = version_2("yes"),
  second_class = version_2("no"),
  original_features = stack_on(
    data.frame(held_out("no", "rowIndex"), d[c("c", "o")]), d$two,
    excluded_class_id = 1L, original_features = c("c", "o"), fitted_to = "no"
  )
), function(stack, rows) {
  z <- data.frame(chances(stack$fitted_to, rows), rows[stack$original_features])
  as.matrix(predict(stack$ens_model, z, type = "prob"))
})
