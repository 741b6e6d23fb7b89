# Logistic regression for two classes:  --command "Rscript fit.R {train} {new} {out}"
paths <- commandArgs(trailingOnly = TRUE)
train <- read.csv(paths[1])
new <- read.csv(paths[2])
target <- factor(train[[ncol(train)]])
stopifnot("this script is for two classes" = nlevels(target) == 2)

# With --raw there are gaps and text, and the new rows can have categories that a small subset lacks.
as_numbers <- function(values, seen) {
  if (is.character(seen)) return(vapply(unique(seen[duplicated(seen)]), \(one) values %in% one, logical(length(values))))
  values <- suppressWarnings(as.numeric(values))
  replace(values, is.na(values), if (all(is.na(seen))) 0 else mean(seen, na.rm = TRUE))
}
features <- function(rows) do.call(cbind, c(1, unname(Map(as_numbers, rows, train[names(rows)]))))

slopes <- glm.fit(features(train[-ncol(train)]), target, family = binomial())$coefficients
second <- plogis(features(new) %*% replace(slopes, is.na(slopes), 0))

probabilities <- setNames(data.frame(1 - second, second), levels(target))
write.csv(probabilities, paths[3], row.names = FALSE)
