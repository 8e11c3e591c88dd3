# tests/scripts/c01.R, and c12.R up to its C5.0 model.
folder <- file.path(case_folder, "..", "scripts")

c01 <- new.env(parent = globalenv())
sys.source(file.path(folder, "c01.R"), c01, chdir = TRUE)
churn <- with(c01, list(
  result = result, next_draw = runif(1), odds = as.list(exp(coef(full.model))),
  table = unname(coef(summary(logit.cv$finalModel))), auc = as.numeric(auc(roc.obj)),
  best = unlist(coords(roc.obj, "best"), use.names = FALSE)
))

c12 <- new.env(parent = globalenv())
script <- readLines(file.path(folder, "c12.R"))
invisible(capture.output(eval(parse(text = script[seq_len(grep("^#boosted", script))]), c12)))
votes <- with(c12, list(
  next_draw = runif(1), data = votes, cp = unname(tree$cptable),
  predicted = as.character(predict(tree, votes_test, type = "class")),
  printed = capture.output(dtree$finalModel)
))

list(c01 = churn, c12 = votes)
