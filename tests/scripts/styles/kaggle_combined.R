suppressMessages(library(dplyr))
suppressMessages(library(caret))
raw <- read.csv("../data/house_sales.csv", stringsAsFactors = F)
train <- raw[1:200, ]
test <- raw[201:nrow(raw), ]
test$Sale.Price <- NA
all <- rbind(train, test)
all$Lot.Size[is.na(all$Lot.Size)] <- median(all$Lot.Size, na.rm = T)
all$Condition[is.na(all$Condition)] <- names(sort(-table(all$Condition)))[1]
all$Age <- 2010 - all$Year.Built
all$IsNew <- ifelse(all$Age < 10, 1, 0)
chars <- names(all)[sapply(all, is.character)]
all[chars] <- lapply(all[chars], as.factor)
all$Sale.Price <- log1p(all$Sale.Price)
train1 <- all[!is.na(all$Sale.Price), ] %>% select(-Id)
test1 <- all[is.na(all$Sale.Price), ]
set.seed(27042018)
my_control <- trainControl(method = "cv", number = 3)
lassoGrid <- expand.grid(alpha = 1, lambda = seq(0.001, 0.01, by = 0.003))
lasso_mod <- train(Sale.Price ~ ., data = train1, method = 'glmnet', trControl = my_control, tuneGrid = lassoGrid)
lasso_mod$bestTune
min(lasso_mod$results$RMSE)
imp <- varImp(lasso_mod, scale = F)$importance
cat('Lasso uses', length(which(imp$Overall != 0)), 'variables\n')
sub <- data.frame(Id = test1$Id, SalePrice = expm1(predict(lasso_mod, test1)))
head(sub)
result <- sub$SalePrice
