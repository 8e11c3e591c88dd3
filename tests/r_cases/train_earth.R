# Whole train() runs of earth and gcvEarth, with caret's importances, and R's own call.
suppressMessages(library(earth))

random <- list(method = "cv", number = 3, search = "random")
both_degrees <- expand.grid(nprune = c(3, 8, 5), degree = 2:1)

with_importance <- function(data, method, ...) {
  record <- train_run(data, method, ...)
  parts <- case_split(data)
  model <- train(predictors(parts$train), parts$train$y, method,
    tuneGrid = record$best_tune, trControl = trainControl("none")
  )
  table <- varImp(model)$importance
  c(record, list(listed = I(rownames(table)), importance = I(table$Overall)))
}

direct <- function(data, ...) {
  parts <- case_split(data)
  fit <- earth(y ~ ., data = parts$train, ...)
  new_rows <- head(parts$test, 8)
  list(
    data = data, arguments = list(...), link = unname(drop(predict(fit, new_rows))),
    response = unname(drop(predict(fit, new_rows, type = "response"))),
    class = if (is.factor(new_rows$y)) as.vector(predict(fit, new_rows, type = "class"))
  )
}

suppressWarnings(list(
  runs = list(
    boston = with_importance("boston", "earth", tuneGrid = both_degrees),
    # At degree 2, products of its dummies tie.
    servo = with_importance("servo", "earth"),
    mixed_regression = train_run("mixed_regression", "earth", formula = "y ~ .", control = random),
    pima = with_importance("pima", "earth", tuneGrid = both_degrees),
    sonar = train_run("sonar", "earth", tuneGrid = data.frame(nprune = 2:4, degree = 1)),
    mixed_binary = train_run("mixed_binary", "earth", nk = 7, control = random),
    mixed_multiclass = with_importance("mixed_multiclass", "earth", tuneGrid = both_degrees),
    vehicle = train_run("vehicle", "earth", tuneGrid = data.frame(nprune = 2:3, degree = 1)),
    iris = train_run("iris", "earth", formula = "y ~ Sepal.Width", tuneLength = 2),
    gcv_cars = with_importance("cars", "gcvEarth"),
    gcv_pima = train_run("pima", "gcvEarth", control = random),
    gcv_multiclass = train_run("mixed_multiclass", "gcvEarth", nk = 7)
  ),
  direct = list(
    numbers = direct("mixed_regression", degree = 2),
    indicator = direct("pima"),
    indicators = direct("iris", nprune = 6),
    logistic = direct("pima", glm = list(family = "binomial")),
    counts = direct("servo", glm = list(family = "poisson"))
  )
))
