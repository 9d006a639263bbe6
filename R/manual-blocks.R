#' Functions for data in blocks
#'
#' These functions work on a matrix that is partitioned into blocks of rows, by [gpu_blocks()] or
#' [gpu_distribute()], and take their usual arguments. Other functions give an error, or, like
#' `svd()` and `dist()`, call `as.matrix()` and so load the whole matrix, as [as_host()] does.
#'
#' A summary, such as `cor(x)`, takes one or more *passes*, each of which reads every block once.
#' Its result is as for an array. A result with a value for each row, such as `x %*% b` or a fit's
#' residuals, is again in blocks. It is lazy: not stored, but computed in each pass that needs it.
#'
#' @section Lazy operations:
#' * Arithmetic, comparisons, logic, element-wise maths, distribution functions, `is.na`, `ifelse`,
#'   `pmin`, `pmax`, `sweep`, `cbind`, `rowSums`, `rowMeans`, and `apply` over rows with the
#'   functions that the table gives for columns.
#' * `complete.cases`, and MatrixGenerics' statistics of rows, such as `rowMedians`.
#' * `x[, j]`, `x[, j] <- value`, `x[condition] <- number`, and `x %*% b` with a small matrix `b`.
#' * Arithmetic of the form `t(t(x) - v)`, where `v` has a value for each column.
#'
#' The other operand may be one number, or any data with as many rows. If both operands come from a
#' `read` function or from `gpu_distribute()`, their block sizes are fixed and must be the same: two
#' blocks of 50 rows cannot be added to four of 25. Other data is partitioned to match. Put the
#' blocks first in `ifelse`, `max`, `sum` and the like, and in `pmin` and `pmax` of a matrix.
#'
#' @section Summaries and fits:
#' Here `p` is `ncol(x)`, and `k` is the number of clusters or of columns in `y`. The last column
#' matters only on a cluster: it is roughly how many numbers, of 8 bytes, each worker sends back. A
#' worker receives about as much, and each pass adds a few kilobytes of messages.
#'
#' | Function | Passes over the data | Numbers sent by each worker |
#' | --- | --- | --- |
#' | `sum`, `min`, `max`, `range`, `any`, `all`, `anyNA` | 1 | Up to 3 per block |
#' | `prod` | 1, or 2 on overflow, underflow or a zero | Up to 4 per block |
#' | `mean`, `norm(x, "F")` | 1 | A few |
#' | `sd` | 2 | A few |
#' | `colSums`, `colMeans`, `norm(x)` | 1 | Up to 4 per column |
#' | `apply(x, 2, f)` with `sum`, `mean`, `min`, `max`, `any` or `all` | 1 | Up to 2 per column |
#' | `scale`, and `apply(x, 2, f)` with `sd` or `var` | 2 | Up to 4 per column |
#' | `colMins`, `colMaxs` | 1 | 1 per column |
#' | `colVars`, `colSds`, `colRanges`, `colLogSumExps` | 2 | Up to 4 per column |
#' | `crossprod(x)` | 1 | `p^2` |
#' | `crossprod(x, y)`, `t(x) %*% y` | 1 | `p * k` |
#' | `cov`, `cor`, `var` | 2 | `p^2`, or `4 * p^2` with pairwise deletion of NA |
#' | `lm.fit`, `lm.wfit` | 1, or 2 if ill-conditioned | `(p + k)^2` |
#' | `glm.fit` | 2, plus 1 per iteration | `(p + 1)^2` per pass |
#' | `prcomp` | 2 to 4 | `p^2`, or twice that if ill-conditioned |
#' | `kmeans` | 3, plus 1 per iteration | `k * (p + 1)` per pass |
#' | [gpu_svds()], [gpu_lsqr()] | 1, plus up to 2 to centre and scale | `(p + 1)^2` |
#' | The same on a wide matrix (see below) | Up to 3, plus 1 per iteration | `2 * p` per pass |
#' | `x[i, ]`, `head`, `tail` | Only the blocks needed | `p` per row selected |
#'
#' A plain operand, such as the `y` of a fit, is sent to the workers in every call: to avoid that,
#' make it a column of the blocks. With pairwise deletion, a pair of columns takes further passes if
#' the mean of its complete rows is far from that of all rows. A pass can be interrupted between
#' blocks, and reports its progress under the option `cuarray.progress` ([cuarray-package]).
#'
#' @section Differences from arrays:
#' * Results agree to rounding, and their last digits depend on the block sizes. A sum is infinite
#'   if that of one block overflows, and a product only if the whole does. `as_host()` of sparse
#'   blocks is dense.
#' * A fit reduces the data to a small matrix with the same triangular factor (tall-skinny QR), and
#'   its `qr` and `effects` describe that matrix. `qr.R()` and the first `p` effects are base R's up
#'   to sign, but `qr.Q()` does not give the data's Q.
#' * `glm.fit` runs the family's code on each block, so that must treat rows independently. The AIC
#'   is NA unless the family is one of R's own or the negative binomial.
#' * `kmeans` has only Lloyd's algorithm, and says so if none is named. Random centres are base R's
#'   from the same seed, unless there are over 1000 distinct rows and some are repeated. To draw
#'   several starts, each worker sends up to 1000 rows.
#' * `cov` and `cor` have only Pearson's method.
#' * `gpu_svds` and `gpu_lsqr` work in double precision on real values. `gpu_svds` refuses singular
#'   values below `1e-10` times the largest, or `1e-6` times for a wide matrix.
#' * A matrix is *wide* if a `p` by `p` matrix is larger than a block: from about 8,200 columns on a
#'   large GPU. `gpu_lsqr` then uses the equivalent method of conjugate gradients, has no `conlim`,
#'   and takes only `"jacobi"` or a function as its preconditioner.
#'
#' @section Other parallel code:
#' Arrays, sparse matrices and kernels can be sent to and from workers of the parallel and future
#' packages, like any R object. An array arrives on the host, so call [as_gpu()] on it, or each use
#' uploads it. A worker needs `library(cuarray)` for masked functions such as `colSums`.
#'
#' Once a process has used the GPU, its forked children, as in [parallel::mclapply()], cannot: they
#' get an error, and the parent is unharmed. A child forked earlier starts its own back end. A
#' forked child uses one CPU thread, because OpenMP can hang after a fork; `CUARRAY_THREADS`
#' overrides that only if the child itself loads the package.
#'
#' @name cuarray-blocks
#' @examples
#' x <- gpu_blocks(quakes, rows = 250)
#' pca <- prcomp(x, scale. = TRUE, rank. = 2)
#' pca$x
#' head(pca$x, 3)
NULL
