library(recipes)
library(dplyr)
library(caret)
houses <- read.csv("../data/house_sales.csv", stringsAsFactors = TRUE) %>% as_tibble()
set.seed(31)
train <- houses %>% sample_frac(0.7)
test <- anti_join(houses, train, by = "Id")
rec <- recipe(Sale.Price ~ ., data = train) %>%
  step_rm(Id) %>%
  step_impute_mean(all_numeric_predictors()) %>%
  step_impute_mode(all_nominal_predictors()) %>%
  step_other(District, threshold = 0.1) %>%
  step_dummy(all_nominal_predictors()) %>%
  step_center(all_predictors()) %>%
  prep(training = train)
train_b <- juice(rec)
test_b <- bake(rec, new_data = test)
model <- train(log(Sale.Price) ~ ., data = train_b, method = "lm", trControl = trainControl(method = "none"))
predictions <- model %>% predict(test_b) %>% exp()
data.frame(RMSE = RMSE(predictions, test_b$Sale.Price), R2 = R2(predictions, test_b$Sale.Price))
result <- predictions
