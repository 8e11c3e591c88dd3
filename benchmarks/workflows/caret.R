# The workflow in caretEnsemble. Arguments: the case's folder and the number of workers.
suppressMessages(for (name in c("caret", "caretEnsemble", "randomForest", "gbm", "rpart", "pROC")) {
  library(name, character.only = TRUE)
})
arguments <- commandArgs(trailingOnly = TRUE)
read_part <- function(name) read.csv(file.path(arguments[1], name), stringsAsFactors = TRUE)
training <- read_part("train.csv")
testing <- read_part("test.csv")
settings <- jsonlite::read_json(file.path(arguments[1], "settings.json"))
index <- lapply(settings$index, function(rows) unlist(rows) + 1L)
names(index) <- sprintf("Resample%02d", seq_along(index))
if (arguments[2] != "1") doParallel::registerDoParallel(as.integer(arguments[2]))

n_classes <- nlevels(training$y)
control <- function(...) {
  summary <- if (n_classes == 2) twoClassSummary else defaultSummary
  trainControl(..., classProbs = n_classes > 0, summaryFunction = summary, savePredictions = "final")
}
seconds <- system.time(suppressWarnings({
  set.seed(settings$seed)
  models <- caretList(
    y ~ .,
    data = training, trControl = control(index = index), tuneLength = settings$tune_length,
    tuneList = list(
      rf = caretModelSpec("rf", ntree = settings$ntree),
      gbm = caretModelSpec("gbm", verbose = FALSE), rpart = caretModelSpec("rpart")
    )
  )
  meta <- if (n_classes > 2) "lda" else "glm"
  stack <- caretStack(models, method = meta, trControl = control("boot", 10))
  predicted <- unlist(predict(stack, testing), use.names = FALSE)
}))[["elapsed"]]
cat(jsonlite::toJSON(list(seconds = seconds, predicted = predicted), digits = NA, auto_unbox = TRUE))
