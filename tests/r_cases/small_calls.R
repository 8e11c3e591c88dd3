# R's own calls of the small linear methods, and the grids of kknn, which caret makes without it.
cars <- case_data("cars")
boston <- case_data("boston")
pima <- case_data("pima")
mixed <- case_data("mixed_regression")
classes <- case_data("mixed_binary")
iris <- case_data("iris")

named <- function(values) list(names = I(names(values)), values = I(unname(values)))
first <- function(values) unname(head(drop(values), 5))

# The four searches of SuperLearner's wrappers, and the usual backward one.
searches <- function(frame, family) {
  full <- glm(y ~ ., family, frame)
  empty <- glm(y ~ 1, family, frame)
  scope <- formula(terms(y ~ ., data = frame))
  lapply(list(
    backward = step(full, trace = 0),
    both = step(full, direction = "both", trace = 0),
    forward = step(empty, scope, direction = "forward", trace = 0),
    interactions = step(full, y ~ .^2, direction = "both", trace = 0),
    bic = MASS::stepAIC(empty, scope, direction = "both", k = log(nrow(frame)), steps = 30, trace = 0)
  ), function(fit) list(terms = I(labels(terms(fit))), fitted = first(fitted(fit))))
}

bayes <- function(fit) {
  table <- summary(fit)$coefficients
  list(table = unname(table[, 1:2]), fitted = first(fitted(fit)), aic = fit$aic, deviance = fit$deviance)
}

robust <- function(fit) list(coef = named(coef(fit)), table = unname(coef(summary(fit))), scale = fit$s)

path <- elasticnet::enet(as.matrix(predictors(cars)), cars$y, lambda = 0.1)
# Counts and indicators, in which columns reach the active set together.
tied_x <- as.matrix(expand.grid(a = 0:1, b = 0:1, c = 0:1, d = 0:2))
tied_y <- drop(tied_x %*% c(2, 2, -2, 0.5)) + tied_x[, 1] * tied_x[, 2]
tied <- elasticnet::enet(tied_x, tied_y, lambda = 0)
components <- pls::pcr(y ~ ., data = cars, scale = TRUE)
boosted <- mboost::glmboost(y ~ ., cars, control = mboost::boost_control(mstop = 40, nu = 0.3))
boosted_classes <- mboost::glmboost(y ~ ., pima, family = mboost::Binomial())
penalised <- mda::fda(y ~ ., iris, method = mda::gen.ridge)
kknn <- caret::getModelInfo("kknn", regex = FALSE)[[1]]
set.seed(2)
kknn_random <- kknn$grid(predictors(iris), iris$y, 12, "random")
after_kknn <- runif(1)

list(
  enet = list(
    slopes = unname(predict(path, s = 0.4, type = "coefficients", mode = "fraction")$coefficients),
    fitted = first(predict(path, as.matrix(predictors(cars)), s = 0.4, mode = "fraction")$fit)
  ),
  tied = list(
    x = unname(tied_x), y = tied_y,
    slopes = unname(predict(tied, s = c(0.2, 0.9, 1), type = "coefficients", mode = "fraction")$coefficients)
  ),
  pcr = list(
    coef = unname(drop(coef(components, ncomp = 3, intercept = TRUE))),
    three = first(predict(components, cars, ncomp = 3)), all = first(fitted(components)[, , 10])
  ),
  glmboost = list(
    coef = named(coef(boosted, which = "", off2int = TRUE)),
    link = first(predict(boosted_classes, pima)),
    response = first(predict(boosted_classes, pima, type = "response"))
  ),
  pda = list(
    posterior = unname(predict(penalised, iris, type = "posterior")[c(1, 71, 134), ]),
    coef = unname(coef(penalised))
  ),
  rlm = list(
    huber = robust(MASS::rlm(y ~ ., mixed)),
    hampel = robust(MASS::rlm(y ~ ., boston, psi = MASS::psi.hampel)),
    bisquare = robust(MASS::rlm(y ~ smooth + size - 1, mixed, psi = MASS::psi.bisquare)),
    weighted = robust(MASS::rlm(y ~ ., cars, weights = rep_len(1:3, 32)))
  ),
  bayesglm = list(
    gaussian = bayes(arm::bayesglm(y ~ ., data = cars)),
    logit = bayes(arm::bayesglm(y ~ ., binomial, classes)),
    probit = bayes(arm::bayesglm(y ~ ., binomial("probit"), pima)),
    poisson = bayes(arm::bayesglm(carb ~ ., poisson, cars)),
    own_priors = bayes(arm::bayesglm(y ~ glu + bmi, binomial, pima,
      prior.scale = c(0.5, 2), prior.df = c(Inf, 3), prior.scale.for.intercept = 1, prior.mean.for.intercept = 0.5
    )),
    zero_weights = bayes(arm::bayesglm(y ~ ., binomial, pima, weights = rep_len(0:2, 200)))
  ),
  step = list(
    mixed_regression = searches(mixed, gaussian), mixed_binary = searches(classes, binomial),
    pima = searches(pima, binomial)
  ),
  step_lm = named(coef(step(lm(y ~ ., mixed), trace = 0))),
  step_poisson = named(coef(step(glm(carb ~ ., poisson, cars), trace = 0))),
  kknn = list(grid = kknn$grid(predictors(iris), iris$y, 3), random = kknn_random, next_draw = after_kknn)
)
