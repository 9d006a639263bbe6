# The ten-day value at risk of four European stock indices, from heavy-tailed simulated returns.
library(cuarray)

prices <- as_gpu(matrix(EuStockMarkets, ncol = 4))
returns <- diff(log(prices))
paths <- 1e5
freedom <- 5

set.seed(1)
normal <- matrix(gpu_rnorm(paths * 4), paths)
mixing <- sqrt((freedom - 2) / gpu_rgamma(paths, shape = freedom / 2, scale = 2))
simulated <- sweep(normal %*% chol(10 * cov(returns)) * mixing, 2, 10 * colMeans(returns), "+")
loss <- 1 - rowMeans(exp(simulated))

at_risk <- quantile(loss, c(0.95, 0.99))
result <- list(at_risk = at_risk, shortfall = mean(loss[loss > at_risk[[2]]]))
print(as_host(result))
