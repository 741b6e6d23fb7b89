# Logistic regression for two classes:  --command "Rscript fit.R {train} {new} {out}"
paths <- commandArgs(trailingOnly = TRUE)
train <- read.csv(paths[1])
new <- read.csv(paths[2])

target <- factor(train[[ncol(train)]])
model <- glm(target ~ ., family = binomial, data = train[-ncol(train)])
second <- predict(model, new, type = "response")

probabilities <- setNames(data.frame(1 - second, second), levels(target))
write.csv(probabilities, paths[3], row.names = FALSE)
