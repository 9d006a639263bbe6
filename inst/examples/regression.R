# How many stations report an earthquake: a linear and a Poisson regression, with standard errors.
library(cuarray)

x <- as_gpu(model.matrix(~ mag + depth + lat * long, quakes))
stations <- as_gpu(quakes$stations)

standard_errors <- function(fit, dispersion = 1) {
  sqrt(dispersion * diag(chol2inv(qr.R(fit$qr))))
}

linear <- lm.fit(x, log(stations))
counted <- glm.fit(x, stations, family = poisson())
variance <- sum(linear$residuals^2) / linear$df.residual

result <- list(
  linear = cbind(estimate = linear$coefficients, error = standard_errors(linear, variance)),
  poisson = cbind(estimate = counted$coefficients, error = standard_errors(counted)),
  deviance = counted$deviance
)
print(as_host(result))
