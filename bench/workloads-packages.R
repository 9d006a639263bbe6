# Other packages' functions on plain data, for with_gpu(). Each is compared in quantities that do
# not depend on the signs of vectors. `share` scales the number of elements.
share <- as.double(Sys.getenv("CUARRAY_BENCH_SHARE", "1"))
side <- function(extent) max(round(extent * sqrt(share)), 30)

# R's own generator would take longer than the jobs.
normals <- function(rows, columns) `dim<-`(as_host(gpu_rnorm(rows * columns)), c(rows, columns))

# Noise on top of ten common factors.
correlated <- function(rows, columns) {
  as_host(as_gpu(normals(rows, 10)) %*% normals(10, columns) + gpu_rnorm(rows * columns))
}

many_cases <- function(rows, columns) {
  x <- correlated(round(rows * share), side(columns))
  signal <- as.vector(x[, 1:4] %*% c(0.2, -0.1, 0.1, 0.05))
  count <- length(signal)
  list(
    x = x, y = signal + rt(count, 4), case = rbinom(count, 1, plogis(signal)),
    group = cut(signal + rnorm(count), 4)
  )
}

many_variables <- function(rows, columns) {
  x <- correlated(side(rows), side(columns))
  list(x = x, y = x[, 3] - x[, 17] + rnorm(nrow(x)))
}

expression_study <- function(genes, samples) {
  samples <- side(samples)
  list(
    e = 8 + correlated(round(genes * share), samples), batch = gl(5, 1, samples),
    design = cbind(1, (seq_len(samples) - 1) %% 2, rnorm(samples))
  )
}

# The inputs, and the call.
package_jobs <- list(
  MASS_ginv = alist(many_variables(5000, 2500), MASS::ginv(x)),
  MASS_lda = alist(many_cases(1e5, 300), abs(MASS::lda(x, group)$scaling)),
  MASS_rlm = alist(many_cases(2e5, 100), coef(MASS::rlm(x, y))),
  MASS_cov.trob = alist(many_cases(1e5, 200), MASS::cov.trob(x)$cov),
  stats_princomp = alist(many_cases(2e5, 500), princomp(x)$sdev),
  stats_cancor = alist(
    many_cases(1e5, 400), cancor(x[, 1:(ncol(x) %/% 2)], x[, -(1:(ncol(x) %/% 2))])$cor
  ),
  stats_cmdscale = alist(many_variables(4000, 100), abs(cmdscale(dist(x), 3))),
  stats_glm = alist(many_cases(2e5, 150), coef(summary(glm(case ~ x, binomial)))),
  corpcor_pcor.shrink = alist(
    many_variables(500, 5000), c(corpcor::pcor.shrink(x, verbose = FALSE))
  ),
  rsvd_rsvd = alist(many_variables(20000, 8000), rsvd::rsvd(x, k = 50)$d),
  rsvd_rrpca = alist(many_variables(3000, 1000), rsvd::rrpca(x, maxiter = 15, rand = FALSE)$L),
  fastICA = alist(many_cases(2e5, 200), abs(fastICA::fastICA(x, 10, maxit = 20, tol = 0)$K)),
  pls_kernelpls = alist(many_variables(10000, 5000), pls::kernelpls.fit(x, y, 20)$coefficients),
  limma_lmFit = alist(expression_study(2e5, 400), limma::eBayes(limma::lmFit(e, design))$t),
  limma_removeBatchEffect = alist(
    expression_study(2e5, 400), limma::removeBatchEffect(e, batch, design = design)
  ),
  mvtnorm_dmvnorm = alist(
    many_cases(2e5, 500), mvtnorm::dmvnorm(x, sigma = diag(ncol(x)) + 0.5, log = TRUE)
  ),
  irlba = alist(many_variables(20000, 4000), irlba::irlba(x, 8, fastpath = FALSE, tol = 1e-10)$d),
  sva_ComBat = alist(expression_study(5e4, 400), suppressMessages(sva::ComBat(e, batch))),
  susieR_susie = alist(many_variables(10000, 5000), susieR::susie(x, y, L = 5)$pip),
  WGCNA_adjacency = alist(many_variables(300, 8000), WGCNA::adjacency(x, power = 6))
)
