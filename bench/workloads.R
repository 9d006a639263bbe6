# The workloads, as an R user would write them. Each is run on plain data and on as_gpu() data.
#
#   inputs     makes the plain inputs that a group's workloads share
#   run        the timed code; its arguments name its inputs
#   on_host    whether `run` is given plain inputs, because it moves them itself; or their names
#   plain      base R's form of `run`, if that differs; FALSE if it is too slow to time. Of a list
#              of such forms, the fastest counts
#   reference  gives the expected result in place of base R's run, which is then not timed
#   part       the part of the result that `reference` gives, if not all
#   error      measures a result that need not equal base R's, from it and the device inputs
#   planned    whether it needs a longer warm-up, to become a plan and then a CUDA graph
#   steps      how many steps `run` takes, if the time is reported per step

network <- function(x) {
  a <- abs(cor(x))^6
  diag(a) <- 0
  k <- colSums(a)
  (crossprod(a) + a) / (outer(k, k, pmin) + 1 - a)
}

gene_matrix <- function() {
  file <- Sys.getenv("CUARRAY_BENCH_GENES")
  if (nzchar(file)) readRDS(file) else normal_matrix(128, 12625)
}

diffuse <- function(u, iterations) {
  n <- nrow(u)
  inner <- 2:(n - 1)
  for (step in seq_len(iterations)) {
    centre <- u[inner, inner]
    around <- u[3:n, inner] + u[1:(n - 2), inner] + u[inner, 3:n] + u[inner, 1:(n - 2)]
    u[inner, inner] <- centre + 0.1 * (around - 4 * centre)
  }
  u
}

normals <- function(count) as_host(gpu_rnorm(count))

normal_matrix <- function(rows, columns) `dim<-`(normals(rows * columns), c(rows, columns))

# Columns spread over a wide matrix, for checks.
some_columns <- function(x) round(seq(1, ncol(x), length.out = 150))

array_groups <- list(
  list(
    inputs = function() list(host = runif(2^27)),
    workloads = list(
      up_1GiB = list(run = function(host) as_gpu(host), on_host = TRUE, reference = function(host) {
        host
      }),
      down_1GiB = list(run = function(host) as_host(host), reference = function(host) host)
    )
  ),
  list(
    inputs = function() {
      x <- normals(1e8)
      list(x = x, y = as.double(runif(1e8) < 0.5), s = rnorm(1000), m = matrix(x, 1e4))
    },
    workloads = list(
      density_1e8 = list(run = function(x) exp(-0.5 * ((x - 0.3) / 1.7)^2) / 4.26),
      loglik_1e8 = list(run = function(x, y) sum(y * x - log1p(exp(x)))),
      small_step_1e3 = list(steps = 1000, run = function(s) {
        for (step in 1:1000) {
          total <- sum(s * 0.5 + 1)
        }
        total
      }),
      sum_1e8 = list(run = function(x) sum(x)),
      # The peers' arrays are row-major, so their axis 0 strides through memory as rowSums() does.
      margin0_sums_1e4 = list(run = function(m) rowSums(m)),
      margin1_sums_1e4 = list(run = function(m) colSums(m))
    )
  ),
  list(
    inputs = function() list(a = normal_matrix(8192, 8192), b = normal_matrix(8192, 8192)),
    workloads = list(
      matmul_8192 = list(run = function(a, b) a %*% b),
      crossprod_8192 = list(run = function(a) crossprod(a))
    )
  ),
  list(
    inputs = function() list(x = normal_matrix(1e6, 200)),
    workloads = list(crossprod_1e6x200 = list(run = function(x) crossprod(x)))
  ),
  list(
    inputs = function() list(g = normal_matrix(1e4, 1e4)),
    workloads = list(
      cor_1e4x1e4 = list(
        run = function(g) cor(g),
        part = function(result) result[some_columns(result), some_columns(result)],
        reference = function(g) cor(g[, some_columns(g)])
      )
    )
  ),
  list(
    inputs = function() list(x = gene_matrix()),
    workloads = list(
      network_12625 = list(
        run = function(x) as_host(network(as_gpu(x))), on_host = TRUE, plain = network
      )
    )
  ),
  list(
    inputs = function() list(u = matrix(runif(4096^2), 4096)),
    workloads = list(
      heat_2000it_4096 = list(
        run = function(u) diffuse(u, 2000),
        # Heat from 400 cells away has no effect that a double can show, so a corner stands alone.
        part = function(result) result[1:20, 1:20],
        reference = function(u) diffuse(u[1:420, 1:420], 2000)[1:20, 1:20]
      )
    )
  )
)
