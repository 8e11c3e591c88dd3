# R's own functions, called without caret. Each case keeps the next uniform after fit and predict.

direct <- function(data, fit, read) {
  split <- case_split(data)
  set.seed(7)
  model <- fit(split$train)
  c(list(data = data), read(model, split$test), list(after = runif(1)))
}

plain <- function(x) unname(as.matrix(x))
from_line <- function(printed, start) printed[grep(start, printed)[1]:length(printed)]

tree <- function(data, formula = y ~ ., ..., weighted = FALSE) {
  fit <- function(train) {
    given <- if (weighted) list(weights = 1 + seq_len(nrow(train)) %% 3 / 2)
    do.call(rpart::rpart, c(list(formula, train, ...), given))
  }
  direct(data, fit, function(model, test) {
    pruned <- rpart::prune(model, cp = 0.05)
    list(
      cp = plain(model$cptable), pruned_cp = plain(pruned$cptable),
      pruned = plain(predict(pruned, test)), printed = capture.output(print(pruned)),
      printcp = from_line(capture.output(rpart::printcp(model)), "^Root node"),
      importance = as.list(model$variable.importance)
    )
  })
}

linear <- function(data, fit) {
  direct(data, fit, function(model, test) {
    is_glm <- inherits(model, "glm")
    made <- predict(model, test, type = "response", se.fit = TRUE)
    list(
      names = names(coef(model)), coef = unname(coef(model)),
      table = plain(coef(summary(model))), printed = capture.output(summary(model)),
      response = unname(made$fit), se = unname(made$se.fit), link = unname(predict(model, test)),
      criteria = c(AIC(model), BIC(model)), hat = unname(hatvalues(model)),
      bounds = plain(if (is_glm) confint.default(model) else confint(model)),
      interval = if (!is_glm) plain(predict(model, test, interval = "prediction", weights = 1))
    )
  })
}

other <- function(data, fit, values, more = function(model) NULL) {
  direct(data, fit, function(model, test) {
    c(list(values = plain(suppressWarnings(values(model, test)))), more(model))
  })
}

thirds <- function(train) 1 + seq_len(nrow(train)) %% 3
coefs <- function(model) list(coef = plain(coef(model)))
posterior <- function(model, test) predict(model, test)$posterior
of_type <- function(type) function(model, test) predict(model, predictors(test), type = type)
loss <- matrix(c(0, 1, 3, 2, 0, 1, 1, 4, 0), 3)

list(
  trees = list(
    classes = tree("mixed_multiclass", cp = 0.001, minsplit = 8),
    numbers = tree("mixed_regression"),
    holes = tree("holes_binary", control = rpart::rpart.control(minsplit = 10, xval = 5)),
    holes_numbers = tree("holes_regression", weighted = TRUE),
    weighted = tree("vehicle", weighted = TRUE, parms = list(split = "information")),
    prior = tree("pima", parms = list(prior = c(0.3, 0.7))),
    loss = tree("mixed_multiclass", parms = list(loss = loss)),
    calls = tree("mixed_regression", y ~ shop + factor(count > 1) + exp(smooth) + size),
    reordered = tree("servo", y ~ Vgain + Screw + Pgain, xval = 0),
    many = tree("glass"),
    on_a_cut = tree("mixed_multiclass", cp = 0.001, minsplit = 2, xval = 40),
    unplaced = tree("holes_regression", cp = 0.004, minsplit = 4, maxsurrogate = 1),
    stump = tree("pima", cp = 0.5),
    given_folds = tree("pima", xval = rep(1:3, 50))
  ),
  linear = list(
    lm = linear("holes_regression", function(d) lm(y ~ . - shop - tied, d)),
    weighted = linear("cars", function(d) lm(y ~ wt + factor(am) - 1, d, weights = thirds(d))),
    subset = linear("mixed_regression", function(d) lm(y ~ smooth * colour, d, subset = count > 0)),
    logistic = linear("mixed_binary", function(d) glm(y ~ smooth + colour + size, binomial, d)),
    origin = linear("pima", function(d) glm(y ~ glu + bp - 1, binomial("probit"), d)),
    gamma = linear("cars", function(d) glm(y ~ wt + hp, Gamma("log"), d, weights = thirds(d)))
  ),
  others = list(
    lda = other("mixed_multiclass", function(d) MASS::lda(y ~ ., d), posterior, coefs),
    qda = other("pima", function(d) MASS::qda(y ~ ., d), posterior),
    multinom = other(
      "mixed_multiclass", function(d) nnet::multinom(y ~ smooth + colour, d, trace = FALSE),
      of_type("probs"), function(m) {
        c(coefs(m), list(errors = plain(summary(m)$standard.errors), aic = m$AIC))
      }
    ),
    nnet = other(
      "iris", function(d) nnet::nnet(y ~ ., d, size = 2, decay = 0.1, trace = FALSE),
      of_type("raw"), function(m) c(coefs(m), list(names = names(coef(m))))
    ),
    avNNet = other(
      "iris", function(d) caret::avNNet(y ~ ., d, size = 2, repeats = 2, maxit = 10, trace = FALSE),
      of_type("prob")
    ),
    plsr = other(
      "cars", function(d) pls::plsr(y ~ ., data = d, scale = TRUE),
      function(m, test) drop(predict(m, test, ncomp = 3)), function(m) {
        list(coef = plain(drop(coef(m, intercept = TRUE))), x = unname(cumsum(pls::explvar(m))))
      }
    ),
    knn3 = other("mixed_multiclass", function(d) caret::knn3(y ~ ., d), of_type("prob")),
    knnreg = other("cars", function(d) caret::knnreg(y ~ ., d), predict),
    naiveBayes = other("holes_multiclass", function(d) e1071::naiveBayes(y ~ ., d), of_type("raw")),
    naive_bayes = other("holes_binary", function(d) naivebayes::naive_bayes(y ~ ., d), of_type("prob")),
    NaiveBayes = other("mixed_binary", function(d) klaR::NaiveBayes(y ~ ., d), posterior),
    bagging = other(
      "holes_multiclass", function(d) ipred::bagging(y ~ ., d, nbagg = 12, coob = TRUE),
      of_type("prob"), function(m) list(error = m$err, oob = as.character(predict(m)))
    ),
    treebag = other(
      "mixed_regression", function(d) ipred::bagging(y ~ ., d, nbagg = 12, coob = TRUE),
      predict, function(m) list(error = m$err, oob = predict(m))
    )
  )
)
