library(SuperLearner)

set.seed(2024)
n <- 500
W <- data.frame(age = rnorm(n), severity = rnorm(n), smoker = as.numeric(runif(n) < 0.3))
A <- as.numeric(runif(n) < plogis(0.8 * W$severity + 0.5 * W$smoker - 0.3))
Y <- with(W, 2 * A - 3 * severity - age^2 - severity * smoker + rnorm(n))

lib <- c("SL.mean", "SL.glm", "SL.glm.interaction", "SL.earth", "SL.ranger")
outcome <- SuperLearner(Y, cbind(W, A = A), newX = rbind(cbind(W, A = 1), cbind(W, A = 0)),
                        SL.library = lib, cvControl = list(V = 5))
treatment <- CV.SuperLearner(A, W, family = binomial(), SL.library = lib, cvControl = list(V = 5),
                             innerCvControl = list(list(V = 3)))

q1 <- outcome$SL.predict[1:n]
q0 <- outcome$SL.predict[-(1:n)]
g <- pmin(pmax(treatment$SL.predict, 0.025), 0.975)
scores <- q1 - q0 + A * (Y - q1) / g - (1 - A) * (Y - q0) / (1 - g)
result <- c(mean(scores), sd(scores) / sqrt(n))
