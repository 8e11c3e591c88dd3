# The workflows of caretEnsemble's introduction, in one stream, with smaller forests.
library(caret)
library(caretEnsemble)
parts <- case_split("sonar")
training <- parts$train
testing <- parts$test
stage <- function(...) list(..., next_draw = runif(1))
flat <- function(differences, part) vapply(differences$statistics$ROC, function(t) t[[part]], 0)

set.seed(42)
models <- caretList(y ~ ., data = training, methodList = c("glmnet", "rpart"))
listed <- stage(predicted = predict(models, head(testing)), metrics = extractMetric(models))

big <- caretList(
  y ~ .,
  data = training, methodList = c("glm", "rpart"),
  tuneList = list(
    rf1 = caretModelSpec(method = "rf", ntree = 40, tuneGrid = data.frame(.mtry = 2)),
    rf2 = caretModelSpec(method = "rf", ntree = 40, tuneGrid = data.frame(.mtry = 10)),
    # A component's sign varies with the LAPACK build. A forest would notice that; knn does not.
    nn = caretModelSpec(method = "knn", tuneLength = 2, preProcess = "pca")
  )
)
compared <- resamples(big)
differences <- diff(compared)
specs <- stage(
  z = predict(big), correlations = modelCor(compared), sens = modelCor(compared, "Sens"),
  statistics = summary(compared)$statistics$ROC, differences = flat(differences, "estimate"),
  p_values = p.adjust(flat(differences, "p.value"), "bonferroni"),
  lower = vapply(differences$statistics$ROC, function(t) t$conf.int[1], 0)
)

trees <- big[c("rf1", "rpart", "nn")]
greedy <- caretEnsemble(trees)
ensemble <- stage(
  importance = summary(greedy)$imp, metrics = extractMetric(greedy),
  predicted = predict(greedy, testing), labels = predict(greedy, testing, return_class_only = TRUE),
  test_importance = varImp(greedy, testing)
)

linear <- caretStack(trees, method = "glm")
glm_stack <- stage(
  coefficients = coef(linear$ens_model$finalModel), predicted = predict(linear, testing),
  band = predict(linear, testing, se = TRUE, level = 0.9, excluded_class_id = 1),
  shuffled = permutationImportance(trees$rpart, predictors(testing))
)

boosted <- caretStack(trees, method = "gbm", verbose = FALSE, tuneLength = 2)
gbm_stack <- stage(predicted = predict(boosted, testing))

transfer <- caretStack(trees, new_X = predictors(testing), new_y = testing$y, method = "glm")
new_data <- stage(predicted = predict(transfer, training))

flowers <- case_split("iris")
numbers <- caretList(Sepal.Length ~ . - y, data = flowers$train, methodList = c("lm", "rpart"))
classes <- caretList(y ~ . - Sepal.Length, data = flowers$train, methodList = "rpart")
names(classes) <- "species"
both <- caretStack(c(numbers, classes), method = "rpart")
mixed <- stage(
  z = predict(both$models), predicted = predict(both, flowers$test),
  band = predict(caretEnsemble(numbers), flowers$test, se = TRUE)
)

several <- caretList(
  y ~ .,
  data = flowers$train, methodList = c("glm", "lm", "rpart", "gbm"), continue_on_fail = TRUE
)
multiclass <- stage(names = names(several), predicted = predict(caretEnsemble(several), flowers$test))

list(
  listed = listed, specs = specs, ensemble = ensemble, glm_stack = glm_stack,
  gbm_stack = gbm_stack, new_data = new_data, mixed = mixed, multiclass = multiclass
)
