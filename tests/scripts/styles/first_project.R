library(caret)
data(iris)
dataset <- iris
set.seed(7)
validation_index <- createDataPartition(dataset$Species, p=0.80, list=FALSE)
validation <- dataset[-validation_index,]
dataset <- dataset[validation_index,]
dim(dataset)
sapply(dataset, class)
levels(dataset$Species)
percentage <- prop.table(table(dataset$Species)) * 100
cbind(freq=table(dataset$Species), percentage=percentage)
x <- dataset[,1:4]
y <- dataset[,5]
pdf(NULL)
par(mfrow=c(1,4))
for(i in 1:4) {
  boxplot(x[,i], main=names(iris)[i])
}
featurePlot(x=x, y=y, plot="box")
control <- trainControl(method="cv", number=3)
metric <- "Accuracy"
set.seed(7)
fit.lda <- train(Species~., data=dataset, method="lda", metric=metric, trControl=control)
set.seed(7)
fit.knn <- train(Species~., data=dataset, method="knn", metric=metric, trControl=control)
results <- resamples(list(lda=fit.lda, knn=fit.knn))
summary(results)
dotplot(results)
summary(diff(results))
predictions <- predict(fit.lda, validation)
confusionMatrix(predictions, validation$Species)
result <- predict(fit.lda, validation, type="prob")[, "virginica"]
