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
