# Cleaning and reshaping data, in base R, the tidyverse and data.table. Every variable is compared
# with R's, statement by statement.
library(dplyr)
library(tidyr)
library(stringr)
library(purrr)
library(forcats)
library(tibble)
raw <- read.csv("../scripts/data/churn.csv", na.strings = c("NA", ""))
h0 <- read.csv("../scripts/data/house_sales.csv", stringsAsFactors = TRUE)
set.seed(1)
d <- raw[sample(nrow(raw), 60), ]
h <- h0[sample(nrow(h0), 40), ]
hc <- na.omit(h)
num <- hc[, c(3:7, 10)]
x <- hc$Living.Area
y <- hc$Sale.Price
f <- hc$District
p <- runif(nrow(hc))
m <- as.matrix(num)
a <- read.csv("../scripts/data/coffee_lots.csv", na.strings = c("?", "NA"), colClasses = c(season = "factor"))
a <- read.csv("../scripts/data/coffee_lots.csv", as.is = TRUE)
a <- read.csv(file = "../scripts/data/coffee_lots.csv", head = TRUE, sep = ",", na = "?", strip.white = TRUE, fill = TRUE, comment.char = "")
a <- read.csv("../scripts/data/coffee_lots.csv", row.names = "lot", encoding = "UTF-8")
a <- readr::read_csv("../scripts/data/coffee_lots.csv", na = c("", "NA", "?"), col_types = readr::cols(season = readr::col_factor(), grade = readr::col_character()))
a <- readr::read_delim("../scripts/data/churn.csv", delim = ",")
a <- data.table::fread("../scripts/data/coffee_lots.csv", na.strings = c("?", "NA"), stringsAsFactors = TRUE, data.table = FALSE)
a <- sapply(d, function(y) sum(length(which(is.na(y)))))
a <- d[, colSums(is.na(d)) < 0.5*nrow(d)]
a <- d[, -which(names(d) %in% c("id", "plan"))]
a <- d[, !grepl("^id|fee", names(d))]
a <- d[, -grep("id|fee", colnames(d))]
a <- d[, apply(d, 2, function(x) !any(is.na(x)))]
a <- d[!apply(is.na(d), 1, any), ]
a <- d[rowSums(is.na(d)) == 0, ]
a <- d[d$payment != "card" & !is.na(d$payment), ]
a <- d[, unlist(lapply(d, is.numeric))]
a <- d[, sapply(d, class) == "character"]
a <- names(d)[sapply(d, class) %in% c("integer", "numeric")]
a <- sapply(d, class)
a <- names(which(sapply(d, is.character)))
nv <- which(sapply(d, is.numeric))
a <- names(nv)
a <- d[, nv]
nac <- which(colSums(is.na(d)) > 0)
a <- names(nac)
a <- d
for (n in names(a)) if (class(a[[n]]) == "character") a[[n]] <- as.integer(factor(a[[n]]))
a <- d
for (n in names(a)) { if (is.character(a[[n]])) { lv <- unique(a[[n]]); a[[n]] <- as.integer(factor(a[[n]], levels = lv)) } }
a <- d
for (i in 1:ncol(a)) { if (is.numeric(a[, i])) a[is.na(a[, i]), i] <- mean(a[, i], na.rm = TRUE) }
a <- d
a[sapply(a, is.character)] <- lapply(a[sapply(a, is.character)], as.factor)
a <- d
cols <- c("plan", "churn")
a[cols] <- lapply(a[cols], factor)
a <- d
a[, 6:8] <- sapply(a[, 6:8], as.numeric)
a <- d
a[, 6:8] <- scale(a[, 6:8])
a <- d
a[-c(1:5, 9)] <- scale(a[-c(1:5, 9)])
a <- d
a[is.na(a)] <- 0
a <- d
a[a == "None"] <- NA
a <- d
a$tenure <- scale(a$tenure)
a <- d
a$usage_gb[is.na(a$usage_gb)] <- mean(a$usage_gb, na.rm = TRUE)
a <- d
a$usage_gb = ifelse(is.na(a$usage_gb), ave(a$usage_gb, FUN = function(x) mean(x, na.rm = TRUE)), a$usage_gb)
a <- ave(d$usage_gb, d$plan, FUN = function(x) ifelse(is.na(x), median(x, na.rm = TRUE), x))
a <- ave(d$tenure, d$plan, FUN = length)
Mode <- function(x) { ux <- unique(x); ux[which.max(tabulate(match(x, ux)))] }
a <- d
a$payment[is.na(a$payment)] <- Mode(a$payment)
a <- names(which.max(table(d$payment)))
a <- names(sort(table(d$payment), decreasing = TRUE))[1]
a <- h
levels(a$Condition) <- c(levels(a$Condition), "None")
a$Condition[is.na(a$Condition)] <- "None"
a <- h
levels(a$District)[levels(a$District) == "North"] <- "N"
a <- h
levels(a$Garage.Type) <- list(yes = c("Attached", "Detached"), no = "None")
a <- as.numeric(levels(factor(d$tenure)))[factor(d$tenure)]
a <- factor(d$churn, labels = make.names(levels(factor(d$churn))))
a <- factor(paste0("X", d$churn))
a <- reorder(f, y, median)
a <- cut(x, breaks = 3, labels = c("s", "m", "l"))
a <- cut(x, quantile(x, 0:4/4), include.lowest = TRUE)
a <- cut(x, c(0, 1500, 2000, 10000), right = FALSE)
a <- cut(seq(1, nrow(d)), breaks = 5, labels = FALSE)
a <- findInterval(x, c(1000, 2000))
a <- as.data.frame(lapply(num, function(x) (x - min(x)) / (max(x) - min(x))))
maxs <- apply(num, 2, max)
mins <- apply(num, 2, min)
a <- as.data.frame(scale(num, center = mins, scale = maxs - mins))
a <- data.frame(lapply(d, function(x) if (is.character(x)) factor(x) else x))
a <- as.data.frame(unclass(d), stringsAsFactors = TRUE)
a <- sapply(num, e1071::skewness)
a <- apply(num, 2, quantile)
a <- t(apply(num, 1, function(r) r / sum(r)))
a <- apply(m, c(1, 2), sqrt)
M <- abs(cor(num))
diag(M) <- 0
a <- M[upper.tri(M)]
M[lower.tri(M, diag = TRUE)] <- NA
a <- cor(num[, 1:5], num$Sale.Price)
a <- cor(num)[, "Sale.Price"]
a <- cov(num)
a <- boxplot.stats(y)$out
a <- hc[!hc$Sale.Price %in% boxplot(hc$Sale.Price, plot = FALSE)$out, ]
q <- quantile(y, c(.25, .75))
a <- y[y > q[1] - 1.5 * IQR(y) & y < q["75%"]]
a <- mad(y)
a <- mean(y, trim = 0.1)
a <- pmin(pmax(p, 0.025), 0.975)
a <- pmax(0, p, 0.2)
a <- cummax(p)
a <- pnorm(p)
a <- pnorm(1.2, lower.tail = FALSE)
a <- qnorm(c(0.025, 0.975))
a <- qt(0.975, df = 10)
a <- dnorm(p)
a <- rbinom(10, 3, 0.4)
a <- rpois(10, 2)
a <- runif(5, min = p[1:5], max = 2)
a <- matrix(rnorm(20), 5, 4)
colnames(a) <- paste("X", 1:4, sep = "")
a <- data.frame(a)
a <- sample(rep(1:5, length.out = nrow(d)))
a <- sample(1:5, nrow(d), replace = TRUE)
a <- split(sample(1:nrow(d)), rep(1:3, length = nrow(d)))
a <- d[order(runif(nrow(d))), ]
a <- sort(sample(nrow(d), nrow(d) * .7))
s <- d[sample(rownames(d), 20), ]
a <- d[setdiff(rownames(d), rownames(s)), ]
s <- d[sample(nrow(d), 20), ]
a <- d[!(rownames(d) %in% rownames(s)), ]
s <- raw[sample(nrow(raw), 50), ]
a <- raw[-as.numeric(rownames(s)), ]
a <- caTools::sample.split(d, SplitRatio = 0.7)
b <- subset(d, a == "TRUE")
a <- caTools::sample.split(d$churn, SplitRatio = 0.7)
b <- subset(d, a == "TRUE")
b <- d[a == F, ]
a <- d[c(TRUE, FALSE), ]
a <- d[seq(1, nrow(d), 2), ]
a <- d[!duplicated(d$tenure), ]
a <- unique(d[, c("plan", "contract")])
a <- do.call(rbind, lapply(split(d, d$plan), function(g) g[sample(nrow(g), 5), ]))
a <- aggregate(d$tenure, by = list(plan = d$plan), FUN = mean)
a <- aggregate(. ~ District, hc[, 2:4], mean)
a <- aggregate(cbind(tenure, monthly_fee) ~ plan, data = d, FUN = median)
a <- aggregate(churn ~ plan + contract, data = d, FUN = function(x) sum(x) / length(x))
a <- tapply(d$churn, list(d$plan, d$contract), mean)
a <- tapply(y, f, function(v) mean(log(v)))
mu <- tapply(y, f, mean)
a <- mu[as.character(f)]
a <- as.numeric(mu[f])
tb <- table(d$plan)
a <- as.numeric(tb[d$plan])
a <- names(tb)[tb < 30]
tb <- table(d$churn, d$tenure > 20)
a <- sum(diag(tb)) / sum(tb)
a <- tb[2, 2] / sum(tb[, 2])
a <- (tb[1] + tb[4]) / sum(tb)
a <- tb["1", "TRUE"]
a <- addmargins(tb)
a <- xtabs(~ plan + churn, data = d)
a <- table(d[, c("plan", "churn")])
a <- with(d, table(plan, churn))
a <- round(100 * prop.table(table(d$plan, d$churn), 1), 1)
a <- model.matrix(~ plan - 1, d)
a <- cbind(1, m) %*% rep(0.5, 7)
a <- solve(t(m) %*% m)[1, 1]
a <- crossprod(p)
a <- outer(1:3, 1:2)
a <- within(d, { churn <- factor(churn, labels = c("No", "Yes")); rm(id, plan) })
a <- within(d, rm(id))
a <- within(d, { g <- NA; g[tenure < 10] <- "new"; g[tenure >= 10] <- "old" })
a <- transform(d, r = tenure / 2, plan = factor(plan))
a <- d
a[, c("id", "plan")] <- NULL
a <- d
a[c("id", "plan")] <- list(NULL)
a <- d
colnames(a)[ncol(a)] <- "y"
a <- d
a$g[a$tenure < 10] <- "new"
a$g[a$tenure >= 10] <- "old"
a <- d
a$g <- NA
a$g[a$tenure < 10] <- "new"
a <- d
a[a$plan == "Pro", ]$tenure <- 0
a <- d
a[which(is.na(a$usage_gb)), ]$usage_gb <- 1
a <- rep("No", length(p))
a[p > .5] = "Yes"
a <- c("No", "Yes")[(p > .5) + 1]
a <- colnames(num)[max.col(num)]
a <- colnames(num)[apply(num, 1, which.max)]
a <- apply(d[, 2:4], 1, function(r) names(which.max(table(r))))
a <- sapply(strsplit(as.character(f), " "), `[`, 1)
a <- sapply(d$plan, FUN = function(x) { strsplit(x, split = 'r')[[1]][1] })
a <- gsub("[[:punct:]]", "", names(h))
a <- startsWith(names(h), "B")
a <- formatC(0.12345, digits = 2, format = "f")
a <- paste(sprintf("%s=%.2f", names(num), colMeans(num)), collapse = ", ")
a <- c()
for (i in 1:3) a <- c(a, i / 2)
a <- NULL
for (i in 1:3) a <- rbind(a, c(i, i / 2))
colnames(a) <- c("i", "h")
res <- matrix(NA, 3, 2, dimnames = list(NULL, c("u", "v")))
for (i in 1:3) { res[i, "u"] <- i; res[i, 2] <- i / 3 }
res2 <- data.frame(k = 1:3, e = NA)
for (i in seq_len(nrow(res2))) res2$e[i] <- mean(p) * res2$k[i]
a <- expand.grid(k = 1:2, s = c("a", "b"))
a$err <- 0
a <- a[which.min(a$err), ]
a <- rev(levels(f))
a <- nlevels(droplevels(f[1:3]))
a <- mapply(function(u, v) u + v, x, y)
a <- Reduce(function(u, v) u + v, list(p, p, p))
a <- do.call(cbind, lapply(1:2, function(i) p * i))
a <- do.call(pmax, num)
a <- do.call(data.frame, list(u = p, v = x))
a <- unlist(num[1, ])
a <- rowMeans(data.frame(p, x))
a <- xor(p > .5, x > 1500)
a <- all(names(d) == names(raw))
a <- is.data.frame(d)
a <- inherits(d, "data.frame")
a <- lengths(split(x, f))
a <- 1:10 / 10
a <- seq(0.1, 0.9, .1)[3]
a <- seq(10, 1)
a <- seq(along = p)
a <- rank(-p, ties.method = "first")
a <- order(-p)[1:5]
a <- head(d, -10)
a <- tail(sort(p), 1)
a <- nchar(levels(f))
a <- rep(c("a", "b"), c(2, 3))
a <- factor(rep(0, 5), levels = 0:1)
a <- as.integer(as.logical(d$churn))
a <- as.numeric(as.factor(d$plan)) - 1
a <- d %>% select(where(is.numeric), -id) %>% drop_na() %>% cor()
a <- d %>% summarise_all(~ sum(is.na(.)))
a <- d %>% summarise(across(everything(), ~ sum(is.na(.x))))
a <- d %>% group_by(plan) %>% summarise(across(c(tenure, monthly_fee), mean), n = n())
a <- d %>% group_by(plan) %>% summarise_if(is.numeric, mean, na.rm = TRUE)
a <- d %>% group_by(plan) %>% tally()
a <- d %>% count(plan) %>% mutate(prop = n / sum(n))
a <- d %>% add_count(plan)
a <- d %>% group_by(plan) %>% filter(n() > 15) %>% ungroup()
a <- d %>% group_by(plan) %>% mutate(u = replace_na(usage_gb, median(usage_gb, na.rm = TRUE))) %>% ungroup()
a <- d %>% mutate(u = mean(tenure), .by = plan)
a <- d %>% group_by(plan) %>% slice_max(monthly_fee, n = 1)
a <- d %>% group_by(plan) %>% slice(1)
a <- d %>% replace_na(list(payment = "unknown", usage_gb = 0))
a <- d %>% mutate_at(vars(plan, contract), as.factor)
a <- d %>% mutate_at(c("tenure"), funs(scale(.) %>% as.vector))
a <- d %>% mutate_at(vars(tenure), list(~ . / 2))
a <- d %>% mutate_if(is.numeric, scale)
a <- d %>% mutate(across(c(tenure, monthly_fee), log1p, .names = "log_{.col}"))
a <- d %>% mutate(across(where(is.character), \(x) factor(coalesce(x, "none"))))
a <- d %>% mutate(z = scale(tenure)[, 1], w = as.numeric(scale(tenure)), .after = id)
a <- d %>% mutate(churn = recode_factor(churn, `0` = "no", `1` = "yes"))
a <- d %>% mutate(churn = recode(churn, `0` = "no", `1` = "yes"), plan = recode(plan, Pro = 1, .default = 0))
a <- d %>% mutate(g = case_match(plan, c("Pro", "Plus") ~ "hi", .default = "lo"))
a <- d %>% mutate(g = case_when(usage_gb > 30 ~ "hi", is.na(usage_gb) ~ NA_character_, TRUE ~ "lo"))
a <- d %>% mutate(g = if_else(usage_gb > 30, 1, 0, missing = 0))
a <- d %>% mutate(g = fct_lump(plan, n = 1))
a <- d %>% mutate(g = fct_lump_min(plan, 18))
a <- d %>% mutate(g = fct_infreq(plan), k = fct_rev(plan), l = as_factor(plan))
a <- d %>% mutate(g = fct_na_value_to_level(factor(payment), "none"))
a <- d %>% mutate(g = fct_explicit_na(payment))
a <- d %>% mutate(g = fct_collapse(plan, hi = c("Pro", "Plus")))
a <- d %>% mutate(g = fct_relevel(plan, "Pro", "Plus"))
a <- d %>% mutate(l = lag(tenure), r = min_rank(tenure), f = first(tenure))
a <- d %>% mutate(s = rowSums(select(., tenure, support_calls)))
a <- d %>% mutate(s = rowMeans(across(c(tenure, support_calls))))
a <- d %>% mutate(s = str_sub(plan, 1, 2), r = str_remove(plan, "P"), e = str_extract(plan, "[a-z]+"), n = str_length(plan))
a <- d %>% mutate(s = readr::parse_number(as.character(tenure)))
a <- d %>% rename_all(toupper)
a <- d %>% rename_with(~ gsub("_", ".", .x))
a <- d %>% setNames(make.names(names(.)))
a <- d %>% select(churn, everything())
a <- d %>% select_if(~ !any(is.na(.)))
a <- d %>% select_if(function(x) is.numeric(x))
a <- d %>% select(-one_of(cols))
a <- d %>% select(-any_of(cols), -starts_with("us"))
a <- d %>% keep(is.numeric)
a <- d %>% filter(complete.cases(.))
a <- d %>% filter(if_all(everything(), ~ !is.na(.x)))
a <- d %>% filter(row_number() %in% 1:10)
a <- d %>% distinct(plan, .keep_all = TRUE)
a <- d %>% arrange(abs(tenure - 20))
a <- d %>% rowid_to_column("row")
a <- d %>% rownames_to_column()
a <- d %>% remove_rownames() %>% column_to_rownames("id")
a <- d %>% add_column(z = 1)
a <- d %>% .$tenure
a <- d %>% .[, 2:3]
a <- d %>% select(id, tenure, monthly_fee) %>% pivot_longer(-id, names_to = "k", values_to = "v")
a <- d %>% select(id, tenure, monthly_fee) %>% gather(k, v, -id)
a <- d %>% count(plan, contract) %>% pivot_wider(names_from = contract, values_from = n, values_fill = 0)
a <- d %>% count(plan, contract) %>% spread(contract, n)
a <- reshape2::melt(d[, c("id", "tenure", "monthly_fee")], id.vars = "id")
a <- enframe(colMeans(num))
a <- map_int(d, ~ sum(is.na(.)))
a <- map2_dbl(x, y, ~ .x / .y)
a <- imap_dfr(list(u = p, v = x), ~ tibble(name = .y, m = mean(.x)))
a <- map_dfc(list(u = p, v = x), sqrt)
a <- 10^(-3:-1)
a <- d[0:3, c(2:4, 7)]
a <- m[cbind(1:3, c(2, 1, 3))]
u <- d
v <- d
u$id <- v$id <- NULL
u$k <- v$k <- 1
u <- d
u$churn <- NA
a <- factor(rbind(d, u)$churn)
a <- apply(data.frame(g = factor(c(3, 10)), k = factor(c(7, 2))), 2, as.numeric)
a <- set_names(d, ~ toupper(.x))
a <- plyr::mapvalues(d$churn, c("0", "1"), c("no", "yes"))
a <- as.integer(rownames(cbind(num, m)))
a <- sample.int(n = 100, 3)
a <- d[, -c(1:2)]
a <- d[-(1:3), -(2:4)]
a <- d[-(1:2)]
a <- c(Pro = 1, Plus = 2)[d$plan]
g <- expand.grid(n.trees = 1:2, min.size = c(1, 5))
g$oob.rank <- 4:1
a <- g[g$oob.rank == 1, ]
a <- cbind(g, k = 1)$min.size
a <- rbind(g, g)$n.trees
a <- mutate(g, x.y = n.trees * 2)$x.y
library(magrittr)
u <- d
u %<>% select(-id) %>% mutate(k = 1) %>% filter(tenure > 3)
a <- mutate_if(d, is.numeric, function(x) { x[is.na(x)] <- mean(x, na.rm = TRUE); x })
a <- mutate(d, across(where(is.numeric), ~ .x / 2))
dt <- data.table::as.data.table(d)
dt[, id := NULL]
dt[is.na(usage_gb), usage_gb := 0]
dt[, churn := factor(churn)]
a <- dt[tenure > 10]
a <- dt[, !"churn"]
a <- dt[, .(tenure, plan)]
a <- dt[, ..cols]
data.table::setnames(dt, "tenure", "months")
a <- data.frame(y = y, lapply(list(u = p, v = x), sqrt))
a <- rbind(first = c(1, 2), second = c(u = 3, v = 4))
stopifnot(is.data.frame(d), p > 0)
a <- structure(list(u = p), class = "mine")$u
a <- dt$months
