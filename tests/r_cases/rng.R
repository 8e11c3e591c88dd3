# R's generator under both sample kinds. Each entry continues the stream of the one before.
draws <- function(seed, kind) {
  set.seed(seed, sample.kind = kind)
  list(
    seed = seed, kind = kind,
    uniform = runif(700)[c(1:5, 620:630, 700)], scaled = runif(3, -2, 5), flat = runif(2, 1, 1),
    normal = rnorm(60), shifted = rnorm(3, 10, 2),
    shuffle = sample(20), few = sample(1000, 5), one = sample(7, 1), only = sample(1),
    repeats = sample(5, 12, TRUE), wide = sample(65536, 4), seeds = sample(1e6, 8),
    huge = sample(2e7, 6), largest = sample.int(.Machine$integer.max, 1),
    letters = sample(letters, 4), next_draw = runif(1)
  )
}
list(
  rejection = draws(107, "Rejection"), negative = draws(-3, "Rejection"),
  rounding = draws(107, "Rounding"), zero = draws(0, "Rounding")
)
