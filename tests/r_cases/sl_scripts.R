# The `result` of the SuperLearner scripts in tests/scripts/, and the random number that follows each.
run <- function(name, fit) {
  scope <- new.env(parent = globalenv())
  sys.source(file.path(case_folder, "..", "scripts", paste0(name, ".R")), scope, chdir = TRUE)
  fit <- scope[[fit]]
  list(result = scope$result, next_draw = runif(1), coef = as.list(fit$coef), risk = unname(fit$cvRisk))
}
s02 <- run("s02", "fit")
list(s02 = s02, s04 = run("s04", "fitY"), doubly_robust = run("doubly_robust", "outcome"))
