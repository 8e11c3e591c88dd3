# Whole rfe and sbf runs. tests/selection/test_matches_r.py replays each from its `call`.
suppressMessages(library(caret))

selection_run <- function(kind, data, functions, ..., formula = NULL, control = list(),
                          inner = NULL, summary = NULL, tolerant = FALSE, seed = 7) {
  parts <- case_split(data)
  control <- modifyList(list(method = "cv", number = 3), control, keep.null = TRUE)
  set <- getExportedValue("caret", functions)
  if (!is.null(summary)) set$summary <- getExportedValue("caret", summary)
  if (tolerant) set$selectSize <- pickSizeTolerance
  settings <- c(control, list(functions = set, saveDetails = TRUE))
  if (isTRUE(settings$seeds)) settings["seeds"] <- list(NULL)
  input <- if (is.null(formula)) {
    list(predictors(parts$train), parts$train$y)
  } else {
    list(as.formula(formula), parts$train)
  }
  input[[paste0(kind, "Control")]] <- do.call(paste0(kind, "Control"), settings)
  if (!is.null(inner)) input$trControl <- do.call(trainControl, inner)
  set.seed(seed)
  model <- suppressWarnings(do.call(kind, c(input, list(...))))
  next_draw <- runif(1)
  predicted <- suppressWarnings(predict(model, parts$test[1:8, ]))
  run <- list(
    call = list(
      kind = kind, data = data, functions = functions, formula = formula, control = control,
      inner = inner, summary = summary, tolerant = tolerant, seed = seed, arguments = list(...)
    ),
    results = model$results,
    chosen = I(as.character(model$optVariables)),
    next_draw = next_draw,
    predicted = if (is.data.frame(predicted)) predicted else data.frame(pred = unname(predicted))
  )
  if (kind == "sbf") {
    return(c(run, list(counts = I(unname(lengths(model$variables))))))
  }
  first <- model$variables[model$variables$Resample == model$variables$Resample[1], ]
  importance <- varImp(model)
  c(run, list(
    first = data.frame(var = as.character(first$var), Overall = first$Overall),
    importance = data.frame(var = rownames(importance), Overall = importance$Overall)
  ))
}

by_rfe <- function(...) selection_run("rfe", ...)
by_sbf <- function(...) selection_run("sbf", ...)
inner <- list(method = "cv", number = 2)

list(
  rfe_rf = by_rfe("mixed_binary", "rfFuncs", sizes = c(2, 4), ntree = 15),
  rfe_rf_classes = by_rfe("mixed_multiclass", "rfFuncs", sizes = c(2, 4), ntree = 15,
    control = list(rerank = TRUE)),
  rfe_rf_seeds = by_rfe("boston", "rfFuncs", sizes = c(3, 6), ntree = 10,
    control = list(seeds = TRUE)),
  rfe_rf_seeds_beyond = by_rfe("pima", "rfFuncs", sizes = c(3, 7, 16), ntree = 10,
    control = list(seeds = TRUE)),
  rfe_rf_given_seeds = by_rfe("pima", "rfFuncs", sizes = c(2, 4), ntree = 10,
    control = list(seeds = list(1:3, 4:6, 7:9, 10L))),
  rfe_rf_roc = by_rfe("pima", "rfFuncs", sizes = c(2, 4), ntree = 10, metric = "ROC",
    summary = "twoClassSummary", control = list(method = "LGOCV", p = 0.6)),
  rfe_lm = by_rfe("boston", "lmFuncs", sizes = c(1, 5, 9, 11), tolerant = TRUE,
    control = list(method = "repeatedcv", repeats = 2, rerank = TRUE)),
  rfe_lm_formula = by_rfe("servo", "lmFuncs", sizes = c(4, 8), formula = "y ~ .",
    control = list(method = "boot")),
  rfe_lm_632 = by_rfe("boston", "lmFuncs", sizes = c(4, 8), control = list(method = "boot632")),
  rfe_lm_loocv = by_rfe("cars", "lmFuncs", sizes = 3, formula = "y ~ wt + hp + qsec + am + drat",
    control = list(method = "LOOCV")),
  rfe_lr = by_rfe("pima", "lrFuncs", sizes = 2:4),
  rfe_lda_as_r = by_rfe("vehicle", "ldaFuncs", sizes = c(5, 10)),
  rfe_lda_three = by_rfe("iris", "ldaFuncs", sizes = 1:3),
  rfe_nb = by_rfe("pima", "nbFuncs", sizes = c(2, 4)),
  rfe_treebag = by_rfe("pima", "treebagFuncs", sizes = c(2, 4), nbagg = 4),
  rfe_treebag_numbers = by_rfe("boston", "treebagFuncs", sizes = c(3, 6), nbagg = 3),
  rfe_caret = by_rfe("pima", "caretFuncs", sizes = c(2, 4), method = "knn", inner = inner),
  rfe_caret_numbers = by_rfe("boston", "caretFuncs", sizes = c(3, 6), method = "lm",
    inner = inner, control = list(seeds = TRUE)),
  sbf_rf = by_sbf("vehicle", "rfSBF", ntree = 10),
  sbf_rf_seeds = by_sbf("boston", "rfSBF", ntree = 10, control = list(seeds = TRUE)),
  sbf_lm = by_sbf("boston", "lmSBF", control = list(method = "boot")),
  sbf_lda = by_sbf("mixed_multiclass", "ldaSBF", formula = "y ~ smooth + tied + count + colour"),
  sbf_nb = by_sbf("pima", "nbSBF"),
  sbf_treebag = by_sbf("pima", "treebagSBF", nbagg = 4),
  sbf_caret = by_sbf("pima", "caretSBF", method = "knn", inner = c(inner, classProbs = TRUE))
)
