# read.csv on awkward text. Each file has its arguments under Python's names.
read <- function(text, ...) {
  given <- list(...)
  table <- utils::read.csv(text = text, ...)
  names(given) <- gsub(".", "_", gsub("([A-Z])", "_\\L\\1", names(given), perl = TRUE), fixed = TRUE)
  list(
    text = text, arguments = given, names = I(names(table)), rows = I(rownames(table)),
    types = I(unname(vapply(table, class, ""))), columns = unname(lapply(table, I)),
    numbered = .row_names_info(table) < 0
  )
}
set.seed(5)
digits <- function(n, k) do.call(paste0, replicate(k, sample(0:9, n, TRUE), simplify = FALSE))
# Mostly numbers for which R misses the nearest double; C's strtod, behind jsonlite, does not.
many <- c(
  paste0("1.", digits(20000, 8)), paste0("-0.00", digits(20000, 17)), paste0("9.", digits(9000, 24)),
  paste0("9.", digits(9000, 16), "e-40"), paste0("3.", digits(9000, 3), "E+190")
)
missed <- as.numeric(many) != jsonlite::fromJSON(paste0("[", paste(many, collapse = ","), "]"))
list(
  logicals = read("a,b,c,d,e\nT,true,True, T,TRUE\nF,false,False,F ,\nTRUE,true,True,T,NA"),
  numbers = read("a,b,c,d,e,f,g,h\n 1,1 ,0x1A,2147483648,+1,inf,1e3,1.0\n2,2,3,1,007,-Infinity,.5,2."),
  gaps = read("a,b,c,d,e,f\n1,None,NA,,1.5, NA\n,,\"NA\",NA,NaN,x\nNA,N/A,null,,,x\n4,x,x,  ,2,x"),
  markers = read("a,b,c\nNA,,?\nx,x,2\ny,?,3", na.strings = c("?", "")),
  quoted = read("a,b\n\"1\",\"x, \"\"y\"\"\"\n\"2\",\"two\nlines\"\n3,it's #1"),
  names = read(" a , b b,,a,1x,_y,if,.1,é%,NA,a.1,b.b,X,TRUE,m²\n1,2,3,4,5,6,7,8,9,10,11,12,13,14,15"),
  unchecked = read("a b,a b,1\n1,2,3", check.names = FALSE),
  short_header = read("a,b\n01,1,x\n02,3,y"),
  written_by_r = read("\"\",\"a\"\n\"1\",5\n\"2\",6"),
  named_rows = read("\"\",a\nu,x\nv,y"),
  row_number = read("id,a\nu,1\nv,3", row.names = 1),
  row_name = read("a,id\n1,7\n3,5", row.names = "id"),
  no_header = read("1,,x\n\n2,,y", header = FALSE),
  named = read("1,x\n2,y", header = FALSE, col.names = c("a b", "c")),
  factors = read("a,b\nYes,1\nno,2\n,3\nNA,4", stringsAsFactors = TRUE),
  european = read("a;b\n1,5;x\n-2;y,z", sep = ";", dec = ","),
  spaces = read(" a  b\n 1 \t\"x y\" \n2 z", sep = ""),
  stripped = read("a,b\n1 , x \n2, NA", strip.white = TRUE),
  part = read("Title\n\na,b\n1,2\n3,4\nTotal,6", skip = 2, nrows = 2),
  classes = read("a,b,c,d\n01,2,3,4\n02,1,5,6", colClasses = c("character", "factor", "numeric", "NULL")),
  one_column = read("a\n1\n\n2"),
  rounding = read(paste(c("x", many[missed], head(many, 5)), collapse = "\n"))
)
