# model.matrix as train() uses it: learned from the first 16 rows, then replayed on the last 4.
# Each formula with an outcome also goes through a whole train() run on 100 rows.

library(caret)
library(splines)

long <- with(case_data("mixed_regression")[1:100, ], data.frame(
  a = smooth, Sepal.Length = tied + 4, k = rep_len(c(1L, 10L, 2L, 5L), 100), g = colour, o = size,
  l = binary == 1, unused = factor(rep_len(c("p", "r"), 100), c("p", "q", "r")), y = y + 5
))
frame <- long[1:20, ]
odd <- setNames(frame[c(1:5, 8)], c("sale price", "âge", "3", "g h", "if", "y"))
holes <- frame
holes[c(2, 17), "a"] <- NA
holes[c(3, 18), "g"] <- NA
holes[c(4, 19), "l"] <- NA
tables <- list(plain = frame, odd = odd, holes = holes)

formulas <- list(
  plain = c(
    "y ~ .", "y ~ . - a - g", "y ~ . - 1", "y ~ 0 + a + l + g", "y ~ -1 + o + 1", "y ~ k + a + k",
    "y ~ g:a + a", "y ~ g:l", "y ~ g:o - 1", "y ~ a * g * l", "y ~ g * o - g", "y ~ g/a",
    "y ~ (g + l)/(a + k)", "y ~ a %in% g", "y ~ (a + k) %in% (g + l)", "y ~ (a + g + l)^2",
    "y ~ (a + k + g + l)^3 - a:k", "y ~ .^2", "y ~ l:a + . - unused", "y ~ a:k + a:g",
    "y ~ unused * a + factor(unused) + as.factor(unused)", "y ~ I(k^2) + I(k**3) + I(2^k)",
    "y ~ I(-a^2) + I(2^-a) + I((a+1)*k/2-1) + I(a*1e5+0.0001) + I(k+2L) + I(pi*a)",
    "y ~ I(k%%3) + I(-k%/%3) + I(a%%0.5)", "y ~ I(a>0) + I(a>0&k<=2|!l) + (k != 5)",
    "y ~ I(g=='red') + I(o>='L') + I(g %in% c('red','blue')) + I(k %in% 1:2) + I(l+1)",
    "y ~ factor(k) * a", "y ~ as.factor(k) + as.numeric(g) + as.integer(a) + as.numeric(l)",
    "y ~ ordered(k) + factor(o, ordered=FALSE) + as.ordered(g) + factor(l)",
    "y ~ factor(k, levels=c(10,5,2,1), labels=c('w','x','y','z')) + relevel(g, ref='blue')",
    "y ~ as.numeric(as.character(factor(k)))", "y ~ poly(a, 3)", "y ~ poly(a, 1) + poly(k, degree=2)",
    "y ~ poly(a, 3, raw=TRUE) + poly(k, 2, raw=T)", "y ~ poly(a, 2) * g", "y ~ poly(a, k, degree=2)",
    "y ~ scale(a) + scale(k, scale=FALSE) + scale(k, center=FALSE) + scale(a, center=1, scale=2)",
    "y ~ ifelse(a>0, log(a), 0) + ifelse(l, 'Yes', 'no') + ifelse(g=='red', TRUE, l)",
    "y ~ log(Sepal.Length) + log1p(k) + sqrt(k) + exp(a) + abs(a) + log(k, 3) + log(k, base=10)",
    "y ~ log2(k) + log10(k) + expm1(a) + sign(a) + floor(a) + ceiling(a) + trunc(a) + plogis(a)",
    "y ~ sin(a) + cos(a) + tan(a) + atan(a) + tanh(a) + asinh(a) + qlogis(k/11) + asin(k/11)",
    "y ~ round(k/2) + round(k*0.15, 1) + round(k*5, -1) + pmin(a, 0) + pmax(a, k-3, 0)",
    "y ~ cut(a, c(-Inf, 0, 0.5, Inf)) + cut(k, 3) + cut(k, c(1, 5, 10), include.lowest=TRUE)",
    "y ~ cut(k, c(1, 5, 10), right=FALSE, include.lowest=TRUE) + cut(k, 2, labels=FALSE)",
    "y ~ ns(a, 3) + ns(Sepal.Length, df=1)", "y ~ splines::ns(a, knots=c(0, -0.5)) * l",
    "y ~ bs(a) + splines::bs(Sepal.Length, df=5)", "y ~ bs(a, knots=0, degree=1) + base::log(k)",
    "y ~ a + droplevels(unused)", "y ~ interaction(g, l) + a",
    "y ~ interaction(unused, k, sep='_', drop=TRUE)",
    "log(y) ~ .", "sqrt(y + k) ~ .", "y/k ~ a", "factor(k) ~ a + g", "I(y > 7) ~ a", "scale(y) ~ a",
    "ifelse(y > 7, 'high', 'Low') ~ a", "y ~ y + a", "~ a + g"
  ),
  odd = c("y ~ .", "y ~ `sale price` * `g h` + log(âge) + I(`3`^2) + `if`", "`3` ~ . - `g h`"),
  holes = c(
    "y ~ ns(a, 2) + bs(a, 4)", "y ~ . + a:g", "y ~ g - 1", "y ~ I(a > 0 & l) + I(a > 0 | l) + I(g == 'red') + I(g %in% 'red')",
    "y ~ interaction(l, g)", "y ~ is.na(a) + ifelse(is.na(a), 0, a) + scale(a) + pmax(a, 0) + factor(g)"
  )
)

run <- function(text, table) {
  rows <- tables[[table]]
  learned <- model.frame(as.formula(text), rows[1:16, ], na.action = na.pass)
  terms <- attr(learned, "terms")
  replayed <- model.frame(terms, rows[17:20, ], na.action = na.pass, xlev = .getXlevels(terms, learned))
  matrix <- rbind(model.matrix(terms, learned)[1:5, , drop = FALSE], model.matrix(terms, replayed))
  outcome <- if (!startsWith(text, "y ~") && !startsWith(text, "~")) drop(model.response(learned))
  list(table = table, formula = text, names = I(colnames(matrix)), values = matrix, outcome = outcome)
}

runs <- unlist(lapply(names(formulas), function(t) lapply(formulas[[t]], run, t)), recursive = FALSE)

trained <- function(text) {
  formula <- as.formula(text)
  outcome <- model.response(model.frame(formula, long))
  method <- if (is.numeric(outcome)) "lm" else "rpart"
  set.seed(1)
  model <- train(formula, long, method = method, trControl = trainControl("cv", 3))
  list(
    method = method, scores = I(model$results[[model$metric]]), next_draw = runif(1),
    predicted = predict(model, long)[1:4]
  )
}
# Left out: what caret's train() cannot take, such as a logical outcome or the constants pi and T.
trainable <- setdiff(formulas$plain, c("I(y > 7) ~ a", "scale(y) ~ a", "y ~ y + a", "~ a + g"))
trainable <- grep("pi\\*|=T\\)", trainable, value = TRUE, invert = TRUE)

dummies <- function(text, full_rank) {
  matrix <- predict(caret::dummyVars(text, holes, fullRank = full_rank), holes)
  list(formula = text, full_rank = full_rank, names = colnames(matrix), values = matrix[1:5, ])
}

list(
  tables = c(tables, list(long = long)),
  trained = lapply(setNames(nm = trainable), trained),
  runs = setNames(runs, vapply(runs, function(r) paste0(r$table, ": ", r$formula), "")),
  dummies = list(
    dummies("y ~ .", FALSE), dummies("y ~ .", TRUE), dummies("~ g * a + g:o + factor(k)", FALSE)
  ),
  summaries = model.matrix(~ I(a - mean(a)) + I(a / sd(a)) + I(k > median(k)) + I(a / (max(a) - min(a))), frame)
)
