# Whole train() runs: every preprocessing step inside the resamples, and formulas before them.

steps <- c("corr", "BoxCox", "YeoJohnson", "center", "scale", "range", "pca", "spatialSign")
tuned <- function(...) list(method = "cv", number = 3, preProcOptions = list(...))
holes <- "y ~ smooth + tied + count + colour"

c(
  lapply(setNames(nm = steps), function(step) train_run("boston", "lm", preProcess = step)),
  list(
    zv = train_run("boston", "lm", formula = "y ~ rm + I(rm > 0) + age", preProcess = "zv"),
    nzv = train_run("mixed_binary", "glm", formula = "y ~ . - size", preProcess = "nzv"),
    medianImpute = train_run("holes_regression", "rpart", preProcess = "medianImpute"),
    knnImpute = train_run(
      "holes_regression", "lm", formula = holes, preProcess = "knnImpute", na.action = "na.pass"
    ),
    pca_beside_factors = train_run("mixed_binary", "glm", preProcess = c("pca", "YeoJohnson")),
    options = train_run(
      "sonar", "glm", preProcess = c("corr", "pca"), control = tuned(cutoff = 0.7, thresh = 0.6)
    ),
    pca_comp = train_run(
      "pima", "glm", preProcess = "pca",
      control = list(method = "boot", number = 3, preProcOptions = list(pcaComp = 3))
    ),
    yeo_johnson_after_formula = train_run(
      "cars", "lm", formula = "y ~ wt + hp", preProcess = c("YeoJohnson", "range")
    ),
    grid_of_raw_rows = train_run("cars", "pls", preProcess = "pca", tuneLength = 3),
    grid_of_processed_rows = train_run(
      "cars", "glmnet", preProcess = "pca", tuneLength = 2, control = tuned(pcaComp = 2)
    ),
    interactions = train_run("mixed_binary", "glm", formula = "y ~ smooth * colour + tied:binary + size"),
    squares = train_run("pima", "glm", formula = "y ~ (glu + bmi + age)^2 + I(age^2)"),
    learned_terms = train_run("boston", "lm", formula = "y ~ poly(lstat, 3) + scale(rm) + factor(chas)"),
    log_outcome = train_run("cars", "lm", formula = "log(y) ~ log(wt) + sqrt(hp) + factor(cyl)"),
    factor_outcome = train_run("cars", "glm", formula = "factor(am, labels = c('no', 'yes')) ~ hp + qsec"),
    tree = train_run("mixed_regression", "rpart", formula = "y ~ . + smooth:size")
  )
) |> lapply(function(run) {
  run$call$arguments$na.action <- NULL # Passing missing values on is the default in Python.
  run
})
