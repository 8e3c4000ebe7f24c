# Writes reference.json: R's model matrices and values for formulas.txt, expressions.txt and random formulas.
# Usage, from this folder: Rscript reference.R [number of random formulas] [output]
library(splines)
icuSetCollate(locale = "en_US")
arguments <- commandArgs(TRUE)
count <- if (length(arguments)) as.numeric(arguments[1]) else 300
set.seed(1)

rows <- function(m, low, high) data.frame(
  y = round(runif(m, 1, 9), 3), x = round(runif(m, low, high), 3), z = round(runif(m, 0.5, 2.5), 3),
  n = sample(rep_len(1:5, m)), `my col` = round(runif(m, 1, 2), 3),
  g = sample(rep_len(c("a", "b", "c"), m)), h = sample(rep_len(c("no", "yes"), m)),
  fruit = sample(rep_len(c("apple", "Banana", "Apple", "Århus", "_x", "10", "9", "a b"), m)),
  flag = sample(rep_len(c(TRUE, FALSE), m)), day = as.Date("2020-11-01") + sample(500, m), check.names = FALSE)
d <- rows(48, 1, 9)
new <- rows(8, 0.1, 11)
factors <- function(d) replace(d, c("g", "h", "fruit"), lapply(d[c("g", "h", "fruit")], factor))

random_side <- function(depth) {
  if (depth == 0 || runif(1) < 0.15)
    return(sample(c("x", "z", "g", "h", "flag", "log(z)", "poly(x, 2)", "ordered(g)"), 1, prob = c(3, 2, 4, 4, 2, 1, 1, 1)))
  sign <- sample(c("+", "*", ":", "-", "/", "%in%", "^"), 1, prob = c(6, 3, 4, 1, 1, 1, 1))
  part <- function() sprintf(sample(c("%s", "(%s)"), 1), random_side(depth - 1))
  if (sign == "^") sprintf("((%s)^%d)", random_side(depth - 1), sample(2:3, 1)) else paste(part(), sign, part())
}
random_formula <- function() paste("y ~", random_side(3), sample(c("", "", "- 1", "+ 0"), 1))

# A column is recorded as its product with a fixed vector, which any wrong cell changes.
digest <- function(x) I(unname(drop(crossprod(x, sin(seq_len(nrow(x)))))))
matrix_of <- function(text, replay) suppressWarnings({
  frame <- model.frame(as.formula(text), factors(d), drop.unused.levels = TRUE)
  terms <- terms(frame)
  x <- model.matrix(terms, frame)
  entry <- list(formula = text, names = I(as.character(colnames(x))), assign = I(attr(x, "assign")), digest = digest(x))
  # R takes mean(x) and the like afresh from new rows, where we keep the fitted rows' value.
  # With a knot beyond the fitted rows, R has no value for rows beyond them too.
  if (!replay || grepl("c(5, 10)", text, fixed = TRUE) || grepl("mean|quantile|cut\\(x, 4|labels = \"L", text)) return(entry)
  frame <- model.frame(terms, factors(new), xlev = .getXlevels(terms, frame))
  c(entry, list(new = digest(model.matrix(terms, frame))))
})
random <- lapply(unique(replicate(count, random_formula())), matrix_of, replay = FALSE)
if (!length(arguments)) random <- Filter(function(entry) length(entry$names) <= 24, random)

gaps <- cbind(d, gap = replace(d$x, seq(2, 48, 5), NA))[1:16, ]
value_of <- function(text) {
  value <- suppressWarnings(eval(str2lang(text), gaps))
  list(expression = text, class = class(value)[1], levels = I(as.character(levels(value))),
       values = if (length(value) == 1) rep(value, 16) else unname(value))
}

signs <- c(strsplit("aAbBeEoOsSzZ019 _-,;:!?.'()[]@*/&#%+<=>$éÉèêäÄåøØöñçß£€–’", "")[[1]], "ae", "ss")
words <- unique(replicate(400, paste(sample(signs, sample(3, 1), replace = TRUE), collapse = "")))

json <- function(x) jsonlite::toJSON(x, auto_unbox = TRUE, digits = I(11), na = "null", dataframe = "columns")
listed <- function(entries) paste0("[\n", paste(sapply(entries, json), collapse = ",\n"), "\n]")
writeLines(sprintf('{"fitted": %s,\n"new": %s,\n"gaps": %s,\n"sorted": %s,\n"written": %s,\n"expressions": %s,\n"random": %s}',
  json(d), json(new), json(gaps), json(sort(words)),
  listed(lapply(readLines("formulas.txt"), matrix_of, replay = TRUE)),
  listed(lapply(readLines("expressions.txt"), value_of)), listed(random)),
  if (length(arguments) > 1) arguments[2] else "reference.json")
