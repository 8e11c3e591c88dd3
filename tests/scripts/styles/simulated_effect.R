library(SuperLearner)
set.seed(7777)
make_data <- function(n) {
  w1 <- rbinom(n, size = 1, prob = 0.5)
  w2 <- round(runif(n, min = 0, max = 4), digits = 3)
  A <- rbinom(n, size = 1, prob = plogis(-0.4 + 0.2 * w1 + 0.15 * w2))
  Y <- rbinom(n, 1, plogis(-1 + A - 0.1 * w1 + 0.3 * w2))
  data.frame(w1, w2, A, Y)
}
obs <- make_data(150)
lib <- c("SL.glm", "SL.mean", "SL.glm.interaction")
W <- obs[, c("w1", "w2", "A")]
Q <- SuperLearner(Y = obs$Y, X = W, SL.library = lib, family = "binomial", cvControl = list(V = 3))
X1 <- X0 <- W
X1$A <- 1
X0$A <- 0
Q1 <- predict(Q, newdata = X1)$pred
Q0 <- predict(Q, newdata = X0)$pred
g <- SuperLearner(Y = obs$A, X = obs[, 1:2], SL.library = lib, family = binomial(), cvControl = list(V = 3))
ps <- g$SL.predict
H <- obs$A / ps - (1 - obs$A) / (1 - ps)
ate <- mean(Q1 - Q0)
cat("ATE:", round(ate, 3), "\n")
result <- as.vector(H * (obs$Y - ifelse(obs$A == 1, Q1, Q0)) + Q1 - Q0)
