# One value of each kind, in each of R's formats. Run from the project's root.
path <- function(name) file.path("tests/r_compat/r_files", name)
setClass("Point", representation(x = "numeric", label = "ANY"))
scope <- new.env()
scope$itself <- scope
scope$answer <- 42
delayedAssign("unforced", stop("evaluated"), assign.env = scope)
table <- data.frame(
  number = c(1 / 3, NA, -Inf), count = c(1L, NA, 3L), flag = c(TRUE, FALSE, TRUE),
  text = c("größe \\? \"\n", NA, iconv("é", "UTF-8", "latin1")),
  kind = factor(c("b", NA, "a"), c("b", "a", "unused")), grade = ordered(c("lo", "hi", "lo"), c("lo", "hi")),
  day = as.Date(c("2020-02-29", NA, "9999-12-31")),
  time = as.POSIXct(c("2021-07-01 12:00:00.5", NA, "1960-01-01 00:00:00"), tz = "Europe/Paris"),
  span = as.difftime(c(1.5, NA, 2), units = "hours"), gap = addNA(factor(c("u", NA, "u"))),
  row.names = c("x", "y", "z")
)
table$scaled <- scale(c(1, 2, 3))
table$pair <- cbind(p = 1:3, q = 4:6)
table$clock <- as.POSIXlt(table$time)
values <- list(
  table = table, numbered = data.frame(a = c(2, 4, 6)), subset = data.frame(a = 1:3)[3:2, , drop = FALSE],
  sequence = 5:1, wide_sequence = 3e9:(3e9 + 2), sorted = sort(c(3, 1, 2)),
  deferred = as.character(c(1.5, 1e5, 123456.7, NA)), deferred_counts = as.character(c(7L, 100000L)),
  named = c(a = 1, b = 2), matrix = matrix(1:6, 2), complex = 1 + 2i, raw = as.raw(c(0, 255)),
  unnamed = list(NULL, ""), scope = scope, same_scope = scope, namespace = asNamespace("stats"),
  compiled = compiler::cmpfun(function(n, ...) for (i in n) if (i > 1) (function(k) k + i)(i)),
  builtin = sum, formula = y ~ log(a) + `b c`, point = new("Point", x = 1.5, label = NULL),
  pointer = new("externalptr"), expression = expression(a + 1)
)
saveRDS(values, path("gzip3.rds"))
saveRDS(values, path("bzip2.rds"), version = 2, compress = "bzip2")
saveRDS(values, path("xz3.rds"), compress = "xz")
saveRDS(values, path("ascii.rds"), ascii = TRUE)
writeBin(serialize(values, NULL, xdr = FALSE), path("native.rds"))
wide <- reformulate(paste0("x", 1:3000))
save(table, wide, file = path("workspace.RData"), compress = "xz")
