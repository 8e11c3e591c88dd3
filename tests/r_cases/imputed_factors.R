# Predictions for rows that lack a factor's value, when a formula's dummies are imputed.

set.seed(1)
g <- sample(c("a", "b", "c", "d"), 24, replace = TRUE)
rows <- data.frame(x = round(rnorm(24), 2), g = g, y = round(rnorm(24) + 3 * (g == "a"), 2))
rows$g[c(3, 11)] <- NA
predicted <- function(step) {
  model <- caret::train(y ~ ., rows,
    method = "glm", preProcess = step, na.action = na.pass,
    trControl = caret::trainControl("none")
  )
  unname(predict(model, rows, na.action = na.pass))
}

list(
  rows = list(x = rows$x, g = ifelse(is.na(rows$g), "gap", rows$g), y = rows$y),
  medianImpute = predicted("medianImpute"),
  knnImpute = predicted("knnImpute")
)
