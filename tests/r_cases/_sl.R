# The rows of the SuperLearner cases, and what is kept of a fit.
library(SuperLearner)

set.seed(5)
n <- 104
rows <- data.frame(
  a = round(rnorm(n), 3), b = round(rnorm(n), 1), c = round(runif(n), 2), d = rpois(n, 1),
  e = rbinom(n, 1, 0.4), colour = factor(sample(c("red", "green", "blue"), n, TRUE)),
  late = runif(n) < 0.4, size = factor(sample(1:3, n, TRUE), labels = c("S", "M", "L"), ordered = TRUE),
  w = sample(c(0.5, 1, 2), n, TRUE), id = sample(40, n, TRUE)
)
signal <- with(rows, a + b * e - 2 * (c - 0.5)^2 + 0.8 * (colour == "red"))
rows$gaussian <- round(signal + rnorm(n, sd = 0.7), 2)
rows$binomial <- rbinom(n, 1, plogis(signal))
new_rows <- rows[101:104, ]
rows <- rows[1:100, ]
numbers <- c("a", "b", "c", "d", "e")
with_factors <- c("a", "b", "colour", "late", "size")

# The risks and coefficients depend on every row of Z, so a few rows are enough to keep.
kept <- function(fit) {
  list(
    first_fold = I(head(fit$validRows[[1]], 5) - 1L), z = head(fit$Z, 4), risk = I(unname(fit$cvRisk)),
    coef = I(unname(fit$coef)), pred = I(head(c(fit$SL.predict), 4)), screens = fit$whichScreen,
    library = head(fit$library.predict, 4), names = I(fit$libraryNames), next_draw = runif(1)
  )
}

sl_run <- function(family, library, columns = numbers, cvControl = list(V = 3), ...) {
  set.seed(1)
  kept(SuperLearner(
    rows[[family]], rows[columns], new_rows[columns], family, library,
    cvControl = cvControl, ..., env = parent.frame()
  ))
}
