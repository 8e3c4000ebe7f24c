# Writes the survey files in this folder. Run it here: Rscript make.R
library(haven)
survey <- data.frame(
  y = c(1.5, 2.25, NA, 4, 5.5),
  mood = labelled(c(3, 1, 2, 1, -9), c(Refused = -9, Sad = 1, Fine = 2, Happy = 3, Unused = 4), "Mood today"),
  age = labelled(c(21, 35, 48, 60, 97), c("97 or older" = 97)),
  town = c("Århus", "None", "", "Århus", "None"),
  day = as.Date("2024-01-30") + 0:4
)
attr(survey$y, "label") <- "Hours asleep"
write_dta(survey, "survey.dta")
write_sav(survey, "survey.sav")
saveRDS(survey, "survey.rds")

kinds <- data.frame(
  y = c(1L, NA, 3L),
  size = factor(c("small", "large", NA), c("small", "large")),
  rank = ordered(c("low", "high", "low"), c("low", "high")),
  flag = c(TRUE, NA, FALSE),
  moment = as.POSIXct("2024-01-30 12:00", tz = "UTC") + 86400 * 0:2
)
kinds$nested <- list(1, 2:3, "a")
saveRDS(kinds, "kinds.rds")
saveRDS(1:3, "vector.rds")

write_xpt(transform(zap_labels(survey), at = hms::hms(hours = 6 * 0:4)), "survey.xpt")

codes <- data.frame(y = c(1.5, 2, 4, 3, 7, 5))
codes$age <- labelled_spss(c(21, 35, 999, 60, 48, -2), c(Refused = 999), na_values = 999, na_range = c(-9, -1))
codes$town <- labelled_spss(c("a", "b", "x", "a", "b", "a"), c(Aarhus = "a"), na_values = "x")
codes$grade <- labelled(c(8, 12, 8, 16, 12, 8), c("8" = 8, "12" = 12, "16" = 16))
codes$dose <- labelled(c(1, 2, 3, 1, 2, 3), c("10" = 1, "20" = 2, "50" = 3))
codes$stay <- hms::hms(hours = c(6, 12, 36, 0, NA, 18))
codes$moment <- as.POSIXct("2024-01-30 12:00", tz = "UTC") + 86400 * 0:5
write_sav(codes, "codes.sav")
saveRDS(codes, "codes.rds", compress = "xz")

compact <- data.frame(y = 4:1, up = -1:2, real = as.numeric(9:6), text = as.character(c(7L, NA, 9L, 10L)))
compact$sorted <- sort(c(3, 1, 2, 5))
compact$midnight <- as.POSIXct("2024-01-30", tz = "Europe/Berlin") + 86400 * 0:3
rownames(compact) <- c("ann", "bo", "cy", "di")
saveRDS(compact, "compact.rds", compress = "bzip2")

g <- factor(c("a", "b", "c", "a", "b", "c"))
coded <- data.frame(y = codes$y, sum = C(g, contr.sum), named = C(g, helmert), base = C(g, contr.treatment, base = 2))
coded$last <- C(g, SAS)
coded$trend <- C(g, contr.poly)
coded$plain <- C(as.ordered(g), treatment)
saveRDS(coded, "contrasts.rds")

first <- data.frame(y = c(1.5, 2, 4), g = c("a", "b", "a"))
second <- data.frame(y = 9)
twice <- function(x) 2 * x
counter <- 1:1e9
save(first, twice, counter, file = "one.RData")
save(first, second, file = "two.rda", compress = "xz")
