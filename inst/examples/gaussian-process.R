# A Gaussian process for the Mauna Loa CO2 record, and its forecast of the last two years.
library(cuarray)

covariance <- function(s, t) {
  gap <- outer(s, t, "-")
  4000 * exp(-gap^2 / 5000) + 6 * exp(-gap^2 / 16000 - 1.2 * sinpi(gap)^2) + 0.4 / (1 + gap^2)
}

years <- as_gpu(as.vector(time(co2)))
level <- as_gpu(as.vector(co2))
known <- years < 1996
centre <- mean(level[known])

training <- covariance(years[known], years[known])
diag(training) <- diag(training) + 0.05
root <- chol(training)
whitened <- backsolve(root, level[known] - centre, transpose = TRUE)
across <- backsolve(root, covariance(years[known], years[!known]), transpose = TRUE)

forecast <- centre + drop(crossprod(across, whitened))
spread <- sqrt(diag(covariance(years[!known], years[!known])) + 0.05 - colSums(across^2))

result <- list(
  log_likelihood = sum(dnorm(whitened, log = TRUE)) - sum(log(diag(root))),
  error = sqrt(mean((forecast - level[!known])^2)),
  covered = mean(abs(forecast - level[!known]) < 2 * spread)
)
print(result)
