# The R half of frames.py. Every column travels as plain values plus a mask of its NAs.

with_missing <- function(values, missing) replace(values, missing, NA)

new_factor <- function(codes, levels, ordered) {
  structure(codes, levels = levels, class = c(if (ordered) "ordered", "factor"))
}

new_frame <- function(columns, names, row_names, row_count) {
  if (is.null(row_names)) row_names <- .set_row_names(row_count)
  structure(columns, names = names, row.names = row_names, class = "data.frame")
}

with_attribute <- function(value, name, content) `attr<-`(value, name, content)

column_kind <- function(column) {
  if (!is.null(dim(column)) && NCOL(column) != 1L) return("matrix")
  if (is.factor(column)) return("factor")
  known <- intersect(class(column), c("Date", "POSIXct", "difftime", "integer64"))
  if (length(known)) known[[1L]] else typeof(column)
}

# NULL where R numbers the rows itself.
own_row_names <- function(frame) if (.row_names_info(frame) > 0L) attr(frame, "row.names")

utf8_text <- function(values) enc2utf8(replace(as.character(values), is.na(values), ""))

seconds <- function(span) as.numeric(span, units = "secs")

# Times without a zone of their own are shown in the session's.
zone_name <- function(times) {
  name <- c(attr(times, "tzone"), "")[[1L]]
  if (!nzchar(name)) name <- Sys.getenv("TZ")
  if (!nzchar(name)) name <- suppressWarnings(Sys.timezone())
  if (is.na(name)) "" else name
}

utc_offsets <- function(times) unique(format(times[is.finite(times)], "%z"))

# addNA makes a level of NA, which pandas cannot have.
without_na_level <- function(values) {
  if (anyNA(levels(values))) factor(values, setdiff(levels(values), NA)) else values
}
