# R's side of methods.py. Arguments: the data's CSV, the xgbTree repair's script, then the methods.
arguments <- commandArgs(trailingOnly = TRUE)
frame <- read.csv(arguments[1], stringsAsFactors = TRUE)
suppressMessages(library(caret))

fit <- function(method, control) {
  if (method == "xgbTree") source(arguments[2], local = TRUE)
  linear_output <- if (is.numeric(frame$y) && grepl("nnet", method, TRUE)) list(linout = TRUE)
  threads <- if (method == "ranger") list(num.threads = 1)
  set.seed(1)
  do.call(train, c(
    list(frame[names(frame) != "y"], frame$y, trControl = control, tuneLength = 2),
    list(method = if (method == "xgbTree") repaired else method), linear_output, threads
  ))
}

for (method in arguments[-(1:2)]) {
  # Loading a package is no part of fitting. earth and mda find their contrasts only if attached.
  packages <- getModelInfo(method, regex = FALSE)[[1]]$library
  for (package in packages) suppressMessages(library(package, character.only = TRUE))
  control <- trainControl("cv", 5, classProbs = is.factor(frame$y))
  capture.output(spent <- suppressMessages(suppressWarnings(system.time(fit(method, control)))))
  cat(spent[["user.self"]] + spent[["sys.self"]], "\n")
}
