# Two rank-4 approximations of the volcano data: the truncated SVD, and a non-negative matrix
# factorisation by multiplicative updates (Lee and Seung, 2001) that starts from it.
library(cuarray)

heights <- as_gpu(volcano)
parts <- svd(heights, nu = 4, nv = 4)
w <- sweep(parts$u, 2, parts$d[1:4], "*")
h <- t(parts$v)
best <- norm(heights - w %*% h, "F")

w <- abs(w)
h <- abs(h)
for (step in 1:200) {
  h <- h * crossprod(w, heights) / (crossprod(w) %*% h)
  w <- w * tcrossprod(heights, h) / (w %*% tcrossprod(h))
}

result <- c(best = best, non_negative = norm(heights - w %*% h, "F")) / norm(heights, "F")
print(result)
