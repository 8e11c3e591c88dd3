library(dplyr)
library(rsample)
library(caret)
library(ggplot2)
churn <- readr::read_csv("../data/churn.csv", show_col_types = FALSE) %>%
  tidyr::drop_na() %>%
  mutate(churn = factor(if_else(churn == 1, "yes", "no")),
         band = case_when(tenure < 12 ~ "new", tenure < 36 ~ "settled", TRUE ~ "loyal")) %>%
  mutate_at(vars(plan, contract, band), as.factor) %>%
  select(churn, plan, contract, band, starts_with("s"), monthly_fee)
churn %>% group_by(contract) %>% summarise(n = n(), rate = mean(churn == "yes")) %>% arrange(desc(rate))
set.seed(123)
pdf(NULL)
ggplot(churn, aes(plan, monthly_fee)) + geom_jitter()
split <- initial_split(churn, prop = .7, strata = "churn")
churn_train <- training(split)
churn_test <- testing(split)
cv_model <- train(churn ~ ., data = churn_train, method = "glm", family = "binomial",
                  trControl = trainControl(method = "cv", number = 3, sampling = "down"))
cv_model$results %>% filter(Accuracy == max(Accuracy))
scored <- churn_test %>% mutate(prob = predict(cv_model, churn_test, type = "prob")$yes)
scored %>% arrange(desc(prob)) %>% head(5)
result <- scored$prob
