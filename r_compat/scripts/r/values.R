# R's values as plain data: a table of columns, named parts, or NULL for anything else.

MOST_PARTS <- 200L

plain_column <- function(name, x) {
  if (is.factor(x)) {
    known <- levels(x)[!is.na(levels(x))]
    return(list(name = name, kind = "factor", values = I(match(as.character(x), known) - 1L), levels = I(known)))
  }
  if (is.character(x)) return(list(name = name, kind = "text", values = I(as.character(x))))
  if (!(is.numeric(x) || is.logical(x))) return(NULL)
  largest <- .Machine$double.xmax # JSON has no infinity.
  list(name = name, kind = "number", values = I(pmin(pmax(as.double(x), -largest), largest)))
}

plain_table <- function(columns, rows = NULL) {
  labels <- if (is.null(names(columns))) character(length(columns)) else names(columns)
  labels[is.na(labels)] <- "NA"
  columns <- Map(function(name, x) if (NCOL(x) == 1L) plain_column(name, x), labels, columns)
  columns <- unname(Filter(Negate(is.null), columns))
  is_named <- is.character(rows) && !anyNA(rows)
  if (length(columns)) list(columns = columns, rows = if (is_named) I(rows))
}

# A table within a column gives a column for each of its own, named as R prints them.
spread_out <- function(x) {
  spread <- function(name, column) {
    if (!is.data.frame(column)) return(stats::setNames(list(column), name))
    stats::setNames(as.list(column), if (ncol(column) == 1L) name else paste(name, names(column), sep = "."))
  }
  do.call(c, unname(Map(spread, names(x), as.list(x))))
}

plain_value <- function(x, depth = 0L) {
  if (inherits(x, "Matrix")) x <- Matrix::as.matrix(x)
  if (is.data.frame(x)) return(plain_table(spread_out(x), attr(x, "row.names")))
  if (is.atomic(x) && !is.null(x)) {
    if (length(dim(x)) == 3L) x <- matrix(x[, , dim(x)[3L]], nrow(x), dimnames = dimnames(x)[1:2])
    if (length(dim(x)) > 3L) return(NULL)
    if (length(dim(x)) < 2L) return(plain_table(list(x), names(x)))
    columns <- lapply(seq_len(ncol(x)), function(j) unclass(x)[, j])
    return(plain_table(stats::setNames(columns, colnames(x)), rownames(x)))
  }
  if (inherits(x, "ranger.prediction")) return(plain_value(x$predictions))
  if (is.list(x) && !is.object(x) && depth < 2L && length(x) <= MOST_PARTS) {
    is_control <- any(vapply(x, is.function, NA))
    if (!is_control) return(plain_parts(x, depth + 1L))
  }
  NULL
}

plain_parts <- function(x, depth = 1L) {
  if (is.null(names(x)) || !all(nzchar(names(x)))) names(x) <- seq_along(x)
  parts <- Filter(Negate(is.null), lapply(x, plain_value, depth))
  if (length(parts)) list(parts = parts)
}

# Row numbers as positions from 0.
plain_positions <- function(x) {
  if (is.null(x)) return(NULL)
  from_zero <- function(rows) if (is.list(rows)) lapply(rows, from_zero) else unname(rows) - 1L
  if (is.list(x)) plain_parts(from_zero(x)) else plain_value(from_zero(x))
}

# An argument that is short enough to show, as a vector of text or numbers.
plain_argument <- function(x) {
  if (inherits(x, "formula")) return(I(paste(format(x), collapse = "")))
  if (inherits(x, "family")) return(I(x$family))
  is_short <- is.null(dim(x)) && length(x) %in% 1:12
  if (is_short && (is.numeric(x) || is.logical(x) || is.character(x))) I(as.vector(x))
}

attempt <- function(expr) tryCatch(suppressMessages(suppressWarnings(expr)), error = function(e) NULL)
