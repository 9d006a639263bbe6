# Principal components of the 50 states, and the states that three components describe worst.
library(cuarray)

states <- as_gpu(state.x77)
components <- prcomp(states, scale. = TRUE, rank. = 3)
unexplained <- scale(states) - tcrossprod(components$x, components$rotation)

result <- list(
  share = cumsum(components$sdev^2) / sum(components$sdev^2),
  worst_described = head(sort(rowSums(unexplained^2), decreasing = TRUE), 3),
  outlying = which(mahalanobis(states, colMeans(states), cov(states)) > qchisq(0.99, 8))
)
print(as_host(result))
