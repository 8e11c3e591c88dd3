library(MASS)
library(e1071)
library(nnet)
train <- Pima.tr
test <- Pima.te[1:60, ]
lda.fit <- lda(type ~ glu + bmi + age, data = train)
lda.fit
lda.pred <- predict(lda.fit, test)
table(lda.pred$class, test$type)
sum(lda.pred$posterior[, 1] >= .5)
nb <- naiveBayes(type ~ ., data = train)
nb.prob <- predict(nb, test, type = "raw")
glm.fit <- glm(type ~ ., family = binomial, data = train)
smaller <- step(glm.fit, trace = 0)
glm.probs <- predict(smaller, test, type = "response")
glm.pred <- rep("No", nrow(test))
glm.pred[glm.probs > .5] <- "Yes"
mean(glm.pred == test$type)
set.seed(3)
net <- nnet(type ~ ped + npreg, data = train, size = 2, decay = 0.1, maxit = 30, trace = FALSE)
result <- (lda.pred$posterior[, "Yes"] + nb.prob[, 2] + glm.probs + predict(net, test)[, 1]) / 4
