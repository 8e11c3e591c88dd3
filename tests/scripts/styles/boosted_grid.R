library(gbm)
library(ranger)
air <- na.omit(airquality)
air$Month <- factor(month.abb[air$Month])
set.seed(123)
id <- sample.int(n = nrow(air), size = floor(.75 * nrow(air)), replace = F)
tr <- air[id, ]; te <- air[-id, ]
hyper_grid <- expand.grid(mtry = c(2, 3), node.size = c(3, 7), rmse = 0)
for (i in seq_len(nrow(hyper_grid))) {
  model <- ranger(formula = Ozone ~ ., data = tr, num.trees = 20, mtry = hyper_grid$mtry[i],
                  min.node.size = hyper_grid$node.size[i], seed = 123)
  hyper_grid$rmse[i] <- sqrt(model$prediction.error)
}
best <- hyper_grid[order(hyper_grid$rmse), ][1, ]
final <- ranger(Ozone ~ ., data = tr, num.trees = 20, mtry = best$mtry, min.node.size = best$node.size)
boost <- gbm(Ozone ~ ., data = tr, distribution = "gaussian", n.trees = 50, interaction.depth = 2)
summary(boost, plotit = FALSE)
result <- 0.5 * predict(final, data = te)$predictions + 0.5 * predict(boost, newdata = te, n.trees = 50)
