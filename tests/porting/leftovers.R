# Text, snapshots and what is left. coding: utf-7
library(stats)
lambda <- "'); raise SystemExit('{1 + 1}\n\\"
a.b <- 1; a_b <- 2
said <- paste(lambda, a.b, "{a_b}", a_b) # stays text
odd <- data.frame(`x'] = 1; y['` = c(0.1 + 0.2, NA, 1 / 3), check.names = FALSE)
odd$`class` <- factor(c("1", NA, "0"), levels = c("1", "0", "unused"), ordered = TRUE)
rownames(odd) <- c("p", "q", "r")

set.seed(1)
copied <- Reduce(function(a, b) b, list(1, odd))
noise <- rexp(3)
plot(jitter(1:5))
next.draw <- runif(1)
reseeded <- local({ set.seed(9); rexp(1) })
last.draw <- runif(1)

smooth <- loess(dist ~ speed, cars)
guess <- predict(smooth, cars)
learnt <- caret::learning_curve_dat(cars, "dist", 1, method = "lm", verbose = FALSE)
result <- guess * 2
