# The workloads of statistics, in the form that workloads.R describes.

logistic_steps <- function(x, y, steps) {
  b <- numeric(ncol(x))
  for (step in seq_len(steps)) {
    p <- drop(1 / (1 + exp(-(x %*% b))))
    b <- b + drop(solve(crossprod(x, x * (p * (1 - p))), crossprod(x, y - p)))
  }
  b
}

misfit <- function(actual, expected) max(abs(actual - expected)) / max(abs(expected))

orthogonality_error <- function(q) misfit(crossprod(q), diag(ncol(q)))

statistics_groups <- list(
  list(
    inputs = function() list(x = normals(1e8), z = normals(2^24) + 0i),
    workloads = list(
      sort_1e8 = list(run = function(x) sort(x)),
      cumsum_1e8 = list(run = function(x) cumsum(x)),
      median_1e8 = list(run = function(x) median(x)),
      rnorm_1e8 = list(
        run = function() gpu_rnorm(1e8), plain = function() rnorm(1e8), error = function(result) NA
      ),
      "fft_2^24" = list(run = function(z) fft(z))
    )
  ),
  list(
    inputs = function() {
      a <- normal_matrix(8192, 8192)
      s <- as_host(tcrossprod(as_gpu(a))) + diag(8192, 8192)
      list(a = a, v = normals(8192), s = s, e = s[1:4096, 1:4096], corner = a[1:4096, 1:4096])
    },
    workloads = list(
      chol_8192 = list(run = function(s) chol(s)),
      solve_8192 = list(run = function(a, v) solve(a, v), error = function(result, a, v) {
        max(abs(drop(a %*% result) - v)) / max(abs(a) %*% abs(result))
      }),
      eigen_4096 = list(run = function(e) eigen(e, symmetric = TRUE), error = function(result, e) {
        rebuilt <- result$vectors %*% (t(result$vectors) * result$values)
        max(misfit(rebuilt, e), orthogonality_error(result$vectors))
      }),
      svd_4096 = list(
        run = function(corner) svd(corner),
        plain = FALSE,
        error = function(result, corner) {
          rebuilt <- result$u %*% (t(result$v) * result$d)
          max(misfit(rebuilt, corner), orthogonality_error(result$u), orthogonality_error(result$v))
        }
      )
    )
  ),
  list(
    inputs = function() {
      list(x = normal_matrix(1e6, 200), y = normals(1e6), event = as.double(runif(1e6) < 0.5))
    },
    workloads = list(
      lstsq_1e6x200 = list(
        run = function(x, y) lm.fit(x, y), part = function(result) unname(result$coefficients),
        reference = function(x, y) drop(solve(crossprod(x), crossprod(x, y)))
      ),
      logistic_10it_1e6x200 = list(
        run = function(x, event) logistic_steps(x, event, 10),
        # Newton's method has converged to rounding by then.
        reference = function(x, event) logistic_steps(x, event, 4)
      )
    )
  ),
  list(
    inputs = function() list(p = normal_matrix(2e4, 64)),
    workloads = list(
      dist_2e4x64 = list(
        run = function(p) dist(p),
        # The distances among the last 1,000 points come last.
        part = function(result) tail(c(as_gpu(unclass(result))), 499500),
        reference = function(p) c(dist(tail(p, 1000)))
      )
    )
  ),
  list(
    inputs = function() list(x = normal_matrix(1e6, 100)),
    workloads = list(
      rowVars_1e6x100 = list(run = function(x) MatrixGenerics::rowVars(x)),
      rowMedians_1e6x100 = list(run = function(x) MatrixGenerics::rowMedians(x)),
      rowRanks_1e6x100 = list(run = function(x) MatrixGenerics::rowRanks(x))
    )
  ),
  list(
    inputs = function() list(d = as_host(as.dist(1 - network(as_gpu(gene_matrix()))))),
    workloads = list(
      hclust_12625 = list(
        run = function(d) hclust(d, "average")[1:3],
        plain = c(
          function(d) stats::hclust(d, "average")[1:3],
          function(d) fastcluster::hclust(d, "average")[1:3]
        )
      )
    )
  )
)
