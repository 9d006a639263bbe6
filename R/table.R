# The table of functions: R's functions that device objects meet, and what each kind does with them.
# R/table-rows.R explains the columns. Methods, masks and the manual's lists are all made from it.

table_rows <- function() {
  c(
    elementwise_rows(), distribution_rows(), index_rows(), shape_rows(), summary_rows(),
    order_rows(), algebra_rows(), statistics_rows(), margin_statistic_rows(), host_rows()
  )
}

elementwise_rows <- function() {
  operator <- function(names, kernel) {
    rows(
      names, operands = c("e1", "e2"), lazy = TRUE, kernel = kernel,
      array = taking_buffers(array_operator),
      buffer = buffer_operator, sparse = sparse_operator, blocks = taking_buffers(blocks_operator),
      transposed = transposed_operator
    )
  }
  unary <- function(names, array, sparse = sparse_math, ..., kernel = "unary") {
    rows(
      names, lazy = TRUE, kernel = kernel, array = array, sparse = sparse, blocks = blocks_math, ...
    )
  }
  math <- function(names, ...) {
    quick <- quote(math(.Generic, x, state$unsigned_zeros[[.Generic]]))
    unary(names, array_math, quick = quick, ...)
  }
  c(
    operator(c("+", "-"), "sign"),
    operator(c("*", "^"), "product"),
    operator(c("/", "%%", "%/%"), "binary"),
    operator(c("==", "!=", "<", ">", "<=", ">="), "comparison"),
    operator(c("&", "|"), "logic"),
    unary("!", array_not),
    math(c("abs", "sqrt", "log1p", "expm1"), keeps_sparse = TRUE),
    math(c(
      "sign", "floor", "ceiling", "trunc", "exp", "log2", "log10", "cos", "sin", "tan", "acos",
      "asin", "atan", "cosh", "sinh", "tanh", "acosh", "asinh", "atanh", "cospi", "sinpi", "tanpi",
      "gamma", "lgamma", "digamma", "trigamma"
    )),
    unary(c("round", "signif"), array_round, kernel = NULL),
    unary("log", array_log, kernel = NULL),
    unary(c("Re", "Im", "Mod", "Arg", "Conj"), array_complex),
    unary(c("is.na", "is.nan", "is.finite", "is.infinite"), array_predicate, read = "unrounded"),
    masks(
      "atan2", c("y", "x"), lazy = TRUE, quick = quote(pair(.Generic, y, x)), array = array_atan2,
      sparse = refuse_call, blocks = blocks_atan2
    ),
    masks(
      c("pmax", "pmin"), "...", lazy = TRUE, joins = TRUE,
      quick = quote(extremes(.Generic, list(...), na.rm)), array = array_pmin_pmax,
      blocks = array_pmin_pmax
    ),
    masks(
      "ifelse", "test", lazy = TRUE, promises = c("yes", "no"),
      quick = quote(ifelse(test, environment())), array = array_ifelse, blocks = blocks_ifelse
    ),
    masks(
      "sweep", c("x", "STATS"), lazy = TRUE, array = array_sweep, sparse = sparse_sweep,
      blocks = blocks_sweep
    ),
    masks(
      "outer", c("X", "Y"), lazy = TRUE, quick = quote(if (nargs() == 2L) outer(X, Y, TRUE)),
      array = array_outer
    ),
    masks(
      "%o%", c("X", "Y"), lazy = TRUE, quick = quote(outer(X, Y, TRUE)), array = array_outer_product
    ),
    # These need no methods.
    rows(c("factorial", "lfactorial", "xor"), lazy = TRUE, kernel = "inline", generic = FALSE),
    rows(c("force", "identity", "isFALSE", "isTRUE"), kernel = "inline", generic = FALSE),
    rows(c("dim", "NROW", "NCOL"), lazy = TRUE, kernel = "shape", generic = FALSE),
    rows(c("(", ":", "list", "length", "nrow", "ncol"), lazy = TRUE, generic = FALSE)
  )
}

distribution_rows <- function() {
  stems <- c(
    "norm", "lnorm", "logis", "exp", "unif", "gamma", "chisq", "beta", "t", "binom", "pois",
    "weibull", "nbinom", "f", "cauchy", "geom", "hyper"
  )
  special <- c("beta", "lbeta", "choose", "lchoose", "besselJ", "besselK")
  each <- lapply(c(paste0(c("d", "p", "q"), rep(stems, each = 3L)), special), function(name) {
    method <- distribution_method(name)
    masks(
      name, distribution_operands(name), lazy = TRUE, kernel = "distribution", array = method,
      sparse = refuse_call, blocks = method, quick = distribution_short_path(name)
    )
  })
  unlist(each, recursive = FALSE)
}

index_rows <- function() {
  c(
    rows(
      "[", lazy = TRUE, array = taking_buffers(array_extract), buffer = buffer_extract,
      sparse = sparse_extract, blocks = blocks_extract, batch = batch_extract
    ),
    rows(
      "[[", quick = quote(element(x, environment(), ...length())), array = array_extract_one,
      buffer = buffer_extract_one, batch = batch_extract_one
    ),
    rows(
      "[<-", array = array_replace, buffer = buffer_replace, sparse = sparse_replace,
      blocks = blocks_replace
    ),
    rows("[[<-", array = array_replace_one, buffer = buffer_replace_one),
    rows("$", lazy = TRUE),
    rows(c("$<-", "dim<-")),
    rows("head", array = array_end, sparse = array_end, blocks = blocks_head, batch = NULL),
    rows("tail", array = array_end, sparse = array_end, blocks = blocks_tail, batch = NULL),
    rows("subset", array = array_subset, sparse = refuse_call),
    rows("rev", lazy = TRUE, buffer = call_again, batch = NULL),
    masks(
      "diag", "x", lazy = TRUE, quick = quote(if (nargs() == 1L) diagonal(x)), array = array_diag,
      sparse = sparse_diag, blocks = refuse_call
    ),
    masks("diag<-", "x", array = array_replace_diag, buffer = buffer_replace_diag),
    masks(
      "which", "x", quick = quote(if (nargs() == 1L) which(x)), array = array_which,
      sparse = sparse_which, blocks = refuse_call
    ),
    rows("na.omit", array = array_na_omit),
    rows("na.exclude", array = array_na_exclude),
    rows("na.fail", buffer = call_again, sparse = refuse_call),
    rows("lag", buffer = call_again)
  )
}

shape_rows <- function() {
  c(
    rows(
      "t", lazy = TRUE, quick = quote(transpose(x)), array = array_t, sparse = sparse_t,
      blocks = blocks_t, transposed = transposed_t
    ),
    rows("aperm", lazy = TRUE, array = array_aperm, sparse = refuse_call),
    rows(
      "rep", lazy = TRUE, array = array_rep, sparse = on_dense,
      quick = quote(repeated(x, times, length.out, each, !missing(length.out)))
    ),
    rows(c("rep.int", "rep_len"), lazy = TRUE, array = array_rep_values, sparse = on_dense),
    rows("c", joins = TRUE, quick = quote(concatenate(list(...))), array = array_c),
    rows("cbind", joins = TRUE, array = array_cbind, sparse = array_cbind, blocks = blocks_cbind),
    rows("rbind", joins = TRUE, array = array_rbind, sparse = array_rbind),
    masks(
      "drop", "x", lazy = TRUE, quick = quote(drop(x)), array = array_drop, sparse = sparse_drop,
      blocks = blocks_drop
    ),
    masks(
      "matrix", "data", lazy = TRUE, array = array_matrix,
      quick = quote(matrix(data, nrow, ncol, byrow, dimnames, missing(nrow), missing(ncol)))
    ),
    masks(
      "array", "data", lazy = TRUE, quick = quote(array(data, dim, dimnames)), array = array_array
    ),
    masks(c("row", "col"), "x", lazy = TRUE, array = array_row_col),
    masks("lower.tri", "x", lazy = TRUE, array = array_lower_tri),
    masks("upper.tri", "x", lazy = TRUE, array = array_upper_tri),
    masks(
      "kronecker", c("X", "Y"),
      adds = TRUE, array = array_kronecker, sparse = sparse_kronecker
    ),
    masks("%x%", c("X", "Y"), array = function(X, Y) kronecker(X, Y))
  )
}

summary_rows <- function() {
  whole <- function(names, ...) {
    rows(names, array = device_summary, sparse = device_summary, blocks = device_summary, ...)
  }
  c(
    whole(
      c("sum", "prod", "min", "max", "any", "all"), slices = "na.rm",
      quick = quote(summary(.Generic, list(...), na.rm))
    ),
    whole("range", quick = quote(range(list(...), na.rm))),
    rows(
      "mean", read = "borrowed", slices = "na.rm", array = array_mean, sparse = sliced_mean,
      blocks = sliced_mean, quick = quote(if (missing(trim)) summary(.Generic, list(x), na.rm))
    ),
    rows(
      "anyNA", read = "unrounded", array = array_any_na, sparse = sparse_any_na,
      blocks = array_any_na, batch = batch_any_na
    ),
    masks(
      names(margin_reducers), "x", adds = TRUE, array = array_margin, sparse = sparse_margin,
      blocks = blocks_margin, quick = quote(if (missing(dims)) sums(.Generic, x, na.rm))
    ),
    masks(
      c("which.max", "which.min"), "x", slices = TRUE, quick = quote(position(.Generic, x)),
      array = array_which_extreme, sparse = refuse_call, blocks = refuse_call
    ),
    rows(
      cumulative_functions, adds = TRUE, slices = TRUE, array = array_cumulative, sparse = on_dense
    ),
    rows(
      "diff", adds = TRUE, quick = quote(if (nargs() == 1L) differences(x)), array = array_diff,
      sparse = sparse_diff
    ),
    rows("rowsum", adds = TRUE, array = array_rowsum, sparse = sparse_rowsum),
    masks(
      "apply", "X", quick = quote(if (nargs() == 3L) apply(X, MARGIN, FUN)), array = array_apply,
      blocks = blocks_apply
    )
  )
}

order_rows <- function() {
  c(
    masks("order", "...", array = array_order, blocks = refuse_call),
    masks("rank", "x", array = array_rank),
    masks(
      "match", c("x", "table"), array = array_match, sparse = refuse_call, blocks = refuse_call
    ),
    masks("%in%", c("x", "table"), array = array_in, sparse = refuse_call, blocks = refuse_call),
    masks("tabulate", "bin", array = array_tabulate, sparse = refuse_call),
    masks("findInterval", c("vec", "x"), array = array_find_interval),
    masks("max.col", "m", array = array_max_col),
    rows("sort", array = array_sort),
    rows("xtfrm", array = array_xtfrm, sparse = on_dense),
    rows("unique", array = array_unique, sparse = refuse_call),
    rows("duplicated", array = array_duplicated, sparse = refuse_call),
    rows("anyDuplicated", read = "borrowed", array = array_any_duplicated, sparse = refuse_call),
    rows("median", slices = "na.rm", array = array_median, sparse = on_dense),
    rows("quantile", array = array_quantile, sparse = on_dense)
  )
}

algebra_rows <- function() {
  product <- function(name, ...) {
    masks(name, c("x", "y"), adds = TRUE, quick = quote(product(.Generic, x, y, FALSE)), ...)
  }
  c(
    product(
      "%*%", keeps_sparse = TRUE, array = array_product, sparse = taking_buffers(sparse_times),
      blocks = blocks_product, transposed = transposed_product
    ),
    product(
      "crossprod", array = array_crossprod, sparse = sparse_crossprod, blocks = blocks_crossprod
    ),
    product(
      "tcrossprod", array = array_crossprod, sparse = sparse_tcrossprod, blocks = blocks_tcrossprod
    ),
    masks(
      "solve", c("a", "b"), array = array_solve, sparse = sparse_solve, blocks = refuse_call,
      transposed = refuse_call, batch = refuse_call
    ),
    rows("chol", array = array_chol, sparse = via_matrix_package),
    rows("determinant", array = array_determinant, sparse = via_matrix_package),
    rows("qr", array = array_qr, sparse = via_matrix_package),
    rows("isSymmetric", array = array_is_symmetric, sparse = sparse_is_symmetric),
    masks("chol2inv", "x", array = array_chol2inv, sparse = refuse_call, blocks = refuse_call),
    masks(
      "backsolve", c("r", "x"), array = array_backsolve,
      blocks = refuse_call, sparse = sparse_backsolve
    ),
    masks(
      "forwardsolve", c("l", "x"), array = array_forwardsolve,
      blocks = refuse_call, sparse = sparse_forwardsolve
    ),
    masks(c("qr.qy", "qr.qty"), c("qr", "y"), array = array_qr_q_times),
    masks("qr.coef", c("qr", "y"), array = array_qr_coef),
    masks("qr.fitted", c("qr", "y"), array = array_qr_fitted),
    masks("qr.resid", c("qr", "y"), array = array_qr_resid),
    masks(
      "qr.solve", c("a", "b"), array = array_qr_solve, sparse = refuse_call, blocks = refuse_call
    ),
    masks("qr.Q", "qr", array = array_qr_q),
    masks("qr.R", "qr", array = array_qr_r),
    masks("qr.X", "qr", array = array_qr_x),
    masks("svd", "x", array = array_svd),
    masks("eigen", "x", array = array_eigen),
    masks("norm", "x", array = device_norm, sparse = device_norm, blocks = device_norm),
    masks("rcond", "x", array = array_rcond, sparse = refuse_call, blocks = refuse_call),
    masks("fft", "z", array = array_fft, sparse = refuse_call, blocks = refuse_call),
    masks("mvfft", "z", array = array_mvfft, sparse = refuse_call, blocks = refuse_call),
    masks(
      "convolve", c("x", "y"), array = array_convolve, sparse = refuse_call, blocks = refuse_call
    )
  )
}

statistics_rows <- function() {
  spread <- function(name, operands, method) {
    masks(
      name, operands, slices = "na.rm", quick = quote(if (nargs() == 1L) spread(.Generic, x)),
      array = method, sparse = method, blocks = method
    )
  }
  c(
    masks("cor", c("y", "x"), array = cov_or_cor, sparse = cov_or_cor, blocks = cov_or_cor),
    masks("cov", c("y", "x"), array = cov_or_cor, sparse = cov_or_cor, blocks = cov_or_cor),
    spread("var", c("x", "y"), device_var),
    spread("sd", "x", device_sd),
    masks("cov2cor", "V", array = array_cov2cor, sparse = refuse_call),
    masks("mahalanobis", c("x", "center", "cov"), array = array_mahalanobis),
    masks("dist", "x", array = array_dist, plain = plain_dist),
    rows("as.dist", array = array_as_dist, sparse = on_dense),
    masks("hclust", "d", takes_dist = TRUE, array = array_hclust, plain = plain_hclust),
    masks("p.adjust", "p", array = array_p_adjust, sparse = refuse_call, blocks = refuse_call),
    masks("tapply", "X", array = array_tapply, sparse = refuse_call, blocks = refuse_call),
    masks("ave", "x", array = array_ave, sparse = refuse_call, blocks = refuse_call),
    masks(
      "complete.cases", "...", array = device_complete_cases, sparse = device_complete_cases,
      blocks = blocks_complete_cases
    ),
    masks("kmeans", "x", array = array_kmeans, blocks = blocks_kmeans),
    masks(
      "lm.fit", c("x", "y"), array = array_lm_fit, sparse = refuse_call, blocks = blocks_lm_fit
    ),
    masks(
      "lm.wfit", c("x", "y", "w"), array = array_lm_wfit, sparse = refuse_call,
      blocks = blocks_lm_wfit
    ),
    masks(
      "glm.fit", c("x", "y"), array = array_glm_fit, sparse = refuse_call, blocks = blocks_glm_fit
    ),
    rows("scale", array = device_scale, sparse = on_dense, blocks = device_scale),
    rows("prcomp", array = array_prcomp, sparse = on_dense, blocks = blocks_prcomp)
  )
}

margin_statistic_rows <- function() {
  names <- paste0(c("row", "col"), rep(names(margin_statistics), each = 2L))
  each <- lapply(names, function(name) {
    method <- margin_statistic_method(name)
    rows(
      name, home = "MatrixGenerics", intercepts = "matrixStats", adds = endsWith(name, "Cumsums"),
      array = method, sparse = method, blocks = method
    )
  })
  unlist(each, recursive = FALSE)
}

# Functions whose work, or whose result, is on the host.
host_rows <- function() {
  conversion <- function(names, sparse = convert, blocks = convert, ...) {
    rows(
      names, on_host = TRUE, converts = TRUE, promises = "x", array = convert, sparse = sparse,
      blocks = blocks, transposed = blocks, ...
    )
  }
  download <- function(names, ...) {
    rows(names, on_host = TRUE, array = call_on_host, ...)
  }
  matrix_own <- function(names, sparse = via_matrix_package) {
    rows(
      names, home = "Matrix", on_host = TRUE, array = via_matrix_package, sparse = sparse,
      blocks = NULL, transposed = NULL, batch = NULL
    )
  }
  c(
    conversion(c(
      "as.array", "as.character", "as.complex", "as.data.frame", "as.double", "as.integer",
      "as.logical", "as.matrix", "as.vector"
    )),
    conversion("as.list", sparse = NULL, blocks = refuse_call, batch = batch_as_list),
    conversion("as.raw", sparse = refuse_call, blocks = refuse_call),
    conversion("format", blocks = refuse_call, batch = NULL),
    # R's defaults for these would be slow or wrong for an object.
    download(c(
      "aggregate", "as.Date", "as.POSIXct", "as.POSIXlt", "as.raster",
      "barplot", "boxplot", "by", "cut", "edit", "hist", "merge", "mtfrm", "relist"
    )),
    download(c("as.table", "diffinv"), sparse = refuse_call),
    download("seq", batch = NULL),
    download("split", sparse = refuse_call, batch = NULL),
    download("as.ts", sparse = on_dense),
    download("summary", sparse = via_matrix_package, batch = NULL),
    rows(c("na.contiguous", "unlist"), on_host = TRUE),
    # These misread an object.
    masks("poly", "x", on_host = TRUE, array = call_on_host, sparse = refuse_call),
    masks("polym", "...", on_host = TRUE, array = call_on_host, sparse = refuse_call),
    masks("is.vector", "x", on_host = TRUE, array = taking_buffers(array_is_vector)),
    masks("I", "x", on_host = TRUE, array = call_on_host, blocks = refuse_call),
    masks(
      "all.equal", c("target", "current"), on_host = TRUE,
      array = taking_buffers(all_equal_on_host),
      buffer = all_equal_on_host, sparse = all_equal_on_host, blocks = all_equal_on_host,
      batch = all_equal_on_host
    ),
    masks(c("readRDS", "unserialize"), NULL, after = "upgrade_saved"),
    masks("load", NULL, after = "upgrade_loaded"),
    matrix_own(c(
      "band", "expm", "forceSymmetric", "isDiagonal", "isTriangular", "lu", "Schur", "skewpart",
      "symmpart"
    )),
    matrix_own("nnzero", sparse_nnzero),
    matrix_own("tril", sparse_tril),
    matrix_own("triu", sparse_triu)
  )
}
