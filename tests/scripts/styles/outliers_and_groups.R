library(dplyr)
library(caret)
plots <- read.csv("../data/field_plots.csv")
q <- quantile(plots$yield, c(.25, .75))
iqr <- IQR(plots$yield)
plots <- plots[plots$yield > q[1] - 1.5 * iqr & plots$yield < q[2] + 1.5 * iqr, ]
plots <- plots %>% group_by(soil) %>%
  mutate(organic = ifelse(is.na(organic), mean(organic, na.rm = TRUE), organic)) %>% ungroup()
aggregate(yield ~ soil, plots, mean)
names(plots)[names(plots) == "rain.mm"] <- "rain"
plots <- as.data.frame(plots)
num <- c("pH", "rain", "temp", "nitrogen", "organic")
plots[, num] <- scale(plots[, num])
set.seed(2)
plots$noise <- rnorm(nrow(plots))
test_rows <- which(runif(nrow(plots)) > 0.75)
train_rows <- setdiff(1:nrow(plots), test_rows)
tuned <- train(yield ~ pH + I(pH^2) + rain + temp + soil + organic + noise, data = plots[train_rows, ], method = "earth",
               tuneGrid = expand.grid(degree = 1, nprune = c(3, 6)), trControl = trainControl(method = "cv", number = 3))
final <- train(yield ~ pH + rain + temp + noise, data = plots[train_rows, ], method = "earth",
               tuneGrid = tuned$bestTune, trControl = trainControl(method = "none"))
result <- as.vector(predict(final, plots[test_rows, ]))
