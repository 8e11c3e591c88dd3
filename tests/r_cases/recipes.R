# Recipes baked alone and passed to train, with the random number that follows each.
suppressMessages({library(recipes); library(caret)})

set.seed(11)
n <- 90
gaps <- function(x, k) replace(x, sample(n, k), NA)
loans <- data.frame(
  income = round(rlnorm(n, 3, 0.6), 2), age = sample(20:70, n, TRUE),
  debt = gaps(round(rnorm(n, 1, 2), 2), 8), cards = gaps(rpois(n, 2), 9),
  home = gaps(factor(sample(c("rent", "own", "with family", "2nd"), n, TRUE, c(8, 8, 3, 1)),
                     c("rent", "own", "with family", "2nd", "boat")), 7),
  job = sample(c("clerk", "Driver", "nurse", "pilot", "vet"), n, TRUE, c(9, 9, 9, 1, 1)),
  grade = ordered(sample(c("low", "mid", "high"), n, TRUE), c("low", "mid", "high")),
  insured = runif(n) < 0.4, rare = c(1, rep(0, n - 1)), same = 3
)
loans$total <- loans$income + loans$age
loans$echo <- round(loans$income + rnorm(n, 0, 2), 2)
loans$price <- round(exp(1 + loans$income / 40 + (loans$job == "nurse") / 2 + rnorm(n, 0, 0.2)), 3)
loans$status <- factor(ifelse(loans$age / 20 + rnorm(n) > 2.2, "good", "bad"))
old <- loans[1:75, ]
new <- loans[76:90, ]
strange <- transform(new, job = replace(job, c(2, 5), "actor"))
base <- function(formula = price ~ .) recipe(formula, old)

bakes <- alist(
  dummy = base() %>% step_dummy(all_nominal(), -all_outcomes()),
  one_hot = base() %>% step_dummy(grade, home, one_hot = TRUE, keep_original_cols = TRUE),
  center_scale = base() %>% step_center(debt, age) %>% step_scale(income, cards, factor = 2),
  normalize = base() %>% step_zv(all_predictors()) %>% step_normalize(all_numeric()),
  range = base() %>% step_range(income, debt, min = -1, max = 2) %>% step_range(echo, clipping = FALSE),
  nzv = base() %>% step_nzv(all_predictors()),
  corr = base() %>% step_corr(all_numeric_predictors(), threshold = 0.6),
  spearman = base() %>% step_corr(all_numeric_predictors(), -same, threshold = 0.15, method = "spearman"),
  lincomb = base() %>% step_lincomb(all_numeric_predictors(), -debt, -cards),
  mean = base() %>% step_impute_mean(debt, cards),
  trimmed = base() %>% step_impute_mean(debt, trim = 0.2) %>% step_impute_median(cards),
  median_mode = base() %>% step_impute_median(all_numeric()) %>% step_impute_mode(home, grade),
  knn = base() %>% step_impute_knn(all_predictors()),
  knn_ties = base() %>% step_impute_knn(home, debt, neighbors = 4, impute_with = imp_vars(grade, insured, cards)),
  other = base() %>% step_other(job, home, threshold = 0.1) %>% step_other(grade, threshold = 25, other = "rest"),
  novel = base() %>% step_novel(job, grade) %>% step_unknown(home) %>% step_dummy(all_nominal_predictors()),
  log = base() %>% step_log(income, price, base = 10) %>% step_log(cards, offset = 1) %>% step_log(debt, signed = TRUE),
  skip = base() %>% step_log(income, skip = TRUE),
  yeo_johnson = base() %>% step_YeoJohnson(all_numeric_predictors()),
  pca = base() %>% step_pca(income, age, echo, num_comp = 2),
  pca_share = base() %>% step_normalize(income, age, echo, rare) %>% step_pca(income, age, echo, rare, threshold = 0.9),
  rm = base(price ~ job + age + income + insured) %>% step_rm(starts_with("IN"), -income)
)
baked <- function(call) {
  set.seed(5)
  prepared <- suppressWarnings(prep(eval(call)))
  frames <- suppressWarnings(list(head(juice(prepared), 12), bake(prepared, strange)))
  # Columns that are as they were given are stored by name only.
  changed <- function(frame, given) {
    as.data.frame(frame)[!vapply(names(frame), function(j) identical(frame[[j]], given[[j]]), NA)]
  }
  list(names = I(names(frames[[1]])), old = changed(frames[[1]], head(old, 12)),
       new = changed(frames[[2]], strange), next_draw = runif(1))
}

filled <- function(formula) {
  base(formula) %>% step_rm(same, total, rare) %>% step_impute_median(debt, cards) %>%
    step_impute_mode(home) %>% step_other(job, home, threshold = 0.1)
}
by_class <- trainControl("cv", 3, classProbs = TRUE)
trains <- alist(
  knn = train(filled(status ~ .) %>% step_dummy(all_nominal_predictors()) %>% step_normalize(all_numeric_predictors()),
              old, method = "knn", trControl = by_class),
  forest = train(filled(price ~ .) %>% step_dummy(job), old, method = "rf", ntree = 15, trControl = trainControl("cv", 3)),
  neighbours = train(base(status ~ home + age + debt + grade) %>% step_impute_knn(home, debt, neighbors = 4) %>% step_dummy(home, grade),
                     old, method = "knn", tuneGrid = data.frame(k = c(4, 6)), trControl = by_class),
  optimism = train(base(price ~ home + age + grade) %>% step_impute_knn(home, neighbors = 2) %>% step_dummy(home, grade),
                   old, method = "lm", trControl = trainControl("optimism_boot", 3)),
  logged = train(base(price ~ income + age + job) %>% step_log(price) %>% step_novel(job) %>% step_dummy(job) %>% step_zv(all_predictors()),
                 old, method = "lm", trControl = trainControl("boot", 6)),
  sampled = train(filled(status ~ .), old, method = "rpart", trControl = trainControl("cv", 3, sampling = "down")),
  unresampled = train(filled(status ~ .), old, method = "rf", ntree = 15, tuneGrid = data.frame(mtry = 2), trControl = trainControl("none")),
  searched = train(filled(price ~ .) %>% step_dummy(all_nominal()), old, method = "glmnet", tuneLength = 3, trControl = trainControl("cv", 3, search = "random"))
)
trained <- function(call) {
  set.seed(6)
  model <- suppressWarnings(eval(call))
  predicted <- suppressWarnings(predict(model, strange))
  list(scores = I(model$results[[model$metric]]), predicted = predicted, next_draw = runif(1))
}

script <- new.env(parent = globalenv())
invisible(capture.output(sys.source(file.path(case_folder, "..", "scripts", "c08.R"), script, chdir = TRUE)))
c08 <- list(result = script$result, next_draw = runif(1))

list(loans = loans, bakes = lapply(bakes, baked), trains = lapply(trains, trained), c08 = c08)
