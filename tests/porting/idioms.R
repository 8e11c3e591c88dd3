# Everyday R without a model. Every variable is compared with R's, statement by statement.
suppressMessages(library(dplyr))
set.seed(4)
d <- data.frame(id = 1:8, g = c("b", "A", "a", "b", NA, "a", "b", "A"), x = c(2.5, NA, 1, 4, 9, 3, 3, 7),
                y = c(0, 1, 1, 0, 1, 0, 1, 1), stringsAsFactors = FALSE)

# Positions
rows <- sample(nrow(d), 5)
a <- d[rows, c("id", "y")]
a <- d[-rows, -c(1, 2)]
a <- d[-(1:3), 3]
a <- d[2:4, ncol(d)]
a <- d[d$id %% 2 == 0, -2]
a <- d[which(d$x > 2), "id"]
a <- d[order(-d$y, d$x), ]$id
a <- d[order(d$x, decreasing = TRUE), 1]
a <- d[sample(1:nrow(d), 12, replace = TRUE), ]
a <- a[-1, ]
a <- rows[2] * 10 + rows
a <- setdiff(seq_len(nrow(d)), rows)
a <- d$id[-rows]
a <- d[!(1:nrow(d) %in% rows), ]
a <- d[!(rownames(d) %in% rownames(d[rows, ])), ]
a <- d[-which(names(d) == "g")]
a <- d[, -which(names(d) %in% c("g", "x"))]
a <- d[, grep("^i|y", names(d))]
a <- d[, c(TRUE, FALSE, TRUE, TRUE)]
a <- d[[3]][4]
a <- tail(d$id, 3) - head(d$id, 3)
a <- c(10, 20, 30, 40)[-2]
a <- match(c("y", "g"), names(d))
a <- d[c(TRUE, FALSE), ]

# Missing values and recycling
a <- ifelse(d$x > 2, "high", "low")
a <- ifelse(d$x > 2 & d$y == 1, 1, 0)
a <- as.numeric(d$g == "b")
a <- subset(d, g != "b", select = c(id, x))
a <- c(mean(d$x), mean(d$x, na.rm = TRUE), sd(d$x, na.rm = TRUE), sum(d$x > 2, na.rm = TRUE))
a <- d$id * c(1, -1)
a <- pmax(d$x, 3)
a <- colMeans(is.na(d))
a <- d[, colSums(is.na(d)) == 0]
a <- d[rowSums(is.na(d)) == 0, ]
a <- d[, c("x", "y")]
a[is.na(a)] <- 0
a[a == 0] <- NA
a$x[a$x > 3] <- 3
a[, 1:2][is.na(a[, 1:2])] <- -1
a[2, "y"] <- 0.5
a[a$y < 0, c("x", "y")] <- 7

# Factors and text
f <- factor(d$y, labels = c("no", "yes"))
levels(f)[levels(f) == "no"] <- "never"
f <- relevel(f, "yes")
a <- as.numeric(f) - 1
levels(f) <- c("one", "two")
a <- factor(d$x > 2)
a <- factor(d$x)
a <- as.numeric(as.character(a))
a <- as.factor(d$y) == 1
a <- factor(paste0("class", d$y))
a <- factor(make.names(d$y))
a <- cut(d$id, c(0, 2, 5, Inf), c("s", "m", "l"))
a <- cut(d$id, breaks = 3, labels = FALSE)
a <- toupper(substr(c("alpha", "beta"), 2, 3))
a <- gsub("(a)(l)", "\\2\\1", "alpha")
a <- paste("V", 1:3, sep = "_", collapse = "+")
a <- as.vector(table(f))
a <- names(which.max(table(f)))
a <- sapply(strsplit(c("a b", "c d"), " "), function(words) words[2])
a <- toString(c(1, 2))

# Tables
e <- d
e$g[is.na(e$g)] <- "a"
e$g <- tolower(e$g)
e[, c("g", "y")] <- lapply(e[, c("g", "y")], factor)
e[sapply(e, is.numeric)] <- lapply(e[sapply(e, is.numeric)], function(v) ifelse(is.na(v), 0, v))
colnames(e)[1] <- "key"
names(e)[3:4] <- c("size", "class")
a <- cbind(e[1:4, 1:2], z = e$size[5:8])
a <- cbind(e[1:4, 1:2], e[5:8, 3:4])
a <- data.frame(e$key, twice = e$key * 2, label = "x")
a <- rbind(e[1:2, ], e[7:8, ])
a <- data.matrix(e)
a <- as.data.frame(scale(e[c(1, 3)]))
a <- as.data.frame(sapply(e, as.numeric))
a <- apply(e[c(1, 3)], 1, max)
a <- as.data.frame(apply(e[c(1, 3)], 2, function(v) v / sum(v)))
a <- as.matrix(e[c(1, 3)]) %*% c(1, 2)
a <- with(e, key / (size + 1))
a <- within(e, ratio <- size / key)
a <- e[!duplicated(e$g), ]
a <- unlist(lapply(split(e$size, e$g), mean))
a <- ave(e$size, e$g)
a <- sapply(e, function(column) length(unique(column)))
e$class <- NULL

# dplyr
a <- d %>% filter(!is.na(g), x >= 3 | y == 0) %>% arrange(desc(x), id) %>% select(id, size = x)
a <- d %>% mutate(z = x * 2, w = z + row_number(), g = NULL) %>% rename(key = id)
a <- d %>% mutate(across(c(x, y), ~ .x / 2))
a <- d %>% mutate(across(where(is.numeric), ~ ifelse(is.na(.x), median(.x, na.rm = TRUE), .x)))
a <- d %>% mutate_at(c("y"), factor) %>% select_if(is.numeric)
a <- d %>% group_by(y) %>% summarise(n = n(), top = max(id))
a <- d %>% group_by(y) %>% mutate(share = id / sum(id)) %>% ungroup()
a <- d %>% count(y, sort = TRUE)
a <- d %>% sample_n(3) %>% pull(id)
a <- d %>% slice(-(1:2)) %>% .$id
a <- d %>% mutate(k = case_when(x > 5 ~ 2, x > 2 ~ 1), m = recode(g, b = "B"))
keep <- c("id", "x")
a <- d %>% select(all_of(keep))

# Loops and functions
squares <- numeric(3)
for (i in 1:3) squares[i] <- i^2 / 2
found <- c()
for (i in seq_along(rows)) {
  if (rows[i] > 6) next
  found <- c(found, rows[i])
}
scores <- data.frame(k = integer(), score = numeric())
for (k in c(2, 4)) scores <- rbind(scores, data.frame(k = k, score = k / 3))
grid <- data.frame(k = 1:3, score = NA)
for (k in 1:3) grid[k, "score"] <- k / 3
grown <- data.frame(k = numeric(), score = numeric())
for (k in 1:2) grown[k, ] <- c(k, k / 3)
parts <- list()
for (i in 1:2) parts[[i]] <- d[i, c("id", "y")]
a <- do.call(rbind, parts)
centre <- function(table, column = "x") {
  table[[column]] <- table[[column]] - mean(table[[column]], na.rm = TRUE)
  table
}
a <- centre(d)
a <- d
a <- replicate(3, mean(runif(2)))
a <- rbinom(8, 1, d$id / 9)
a <- sample(c("u", "v"), 5, TRUE)
a <- seq(0.1, 0.7, by = 0.2)
a <- switch("b", a = 1, b = 2)
n <- 0
while (n < 3) n <- n + 1
result <- c(n, squares)
