# sample() with prob, tied and zero probabilities included.
draw <- function(prob, size, replace) {
  set.seed(length(prob) + size)
  drawn <- sample(length(prob), size, replace, prob)
  list(prob = I(prob), replace = replace, drawn = I(drawn), next_draw = runif(1))
}
list(
  split = draw(c(0.7, 0.3), 40, TRUE), halves = draw(c(0.5, 0.5), 41, TRUE),
  three_way = draw(c(0.6, 0.2, 0.2), 40, TRUE), many_ties = draw(rep(0:4, 40), 60, TRUE),
  one = draw(c(1, 1, 2, 1), 1, FALSE), distinct = draw(rep(c(3, 1, 0, 2), 70), 150, FALSE)
)
