library(MASS)
library(glmnet)
set.seed(1)
x = model.matrix(medv ~ ., Boston)[, -1]
y = Boston$medv
train = sample(1:nrow(x), nrow(x)/2)
test = (-train)
y.test = y[test]
grid = 10^seq(2, -2, length = 20)
ridge.mod = glmnet(x[train, ], y[train], alpha = 0, lambda = grid)
cv.out = cv.glmnet(x[train, ], y[train], alpha = 0, nfolds = 4)
bestlam = cv.out$lambda.min
ridge.pred = predict(ridge.mod, s = bestlam, newx = x[test, ])
mean((ridge.pred - y.test)^2)
lm.fit = lm(medv ~ lstat + rm, data = Boston, subset = train)
summary(lm.fit)$r.squared
mean((Boston$medv - predict(lm.fit, Boston))[-train]^2)
result <- as.numeric(ridge.pred)
