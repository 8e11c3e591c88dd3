# The `result` of whole scripts in tests/scripts/, and the random number that follows each.
run <- function(name) {
  scope <- new.env(parent = globalenv())
  sys.source(file.path(case_folder, "..", "scripts", paste0(name, ".R")), scope, chdir = TRUE)
  list(result = scope$result, next_draw = runif(1), correlations = if (name == "e01") unname(modelCor(scope$res)))
}
list(e01 = run("e01"), e05 = run("e05"), e13 = run("e13"), diabetes = from_package("PimaIndiansDiabetes", "mlbench"))
