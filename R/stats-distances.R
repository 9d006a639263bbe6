distance_methods <- c("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski")

# The call that a method of dist() is answering.
dist_call <- function(frame) {
  call <- sys.call(frame)
  call[[1L]] <- sys.call(frame - 1L)[[1L]]
  without_data(match.call(stats::dist, call, envir = sys.frame(sys.parents()[[frame]])))
}

plain_dist <- function(...) {
  call <- dist_call(sys.nframe())
  `attr<-`(stats::dist(...), "call", call)
}

array_dist <- function(x, method = "euclidean", diag = FALSE, upper = FALSE, p = 2) {
  call <- dist_call(sys.nframe())
  if (!is_real_operand(x)) {
    return(`attr<-`(checked_on_host("dist", x, method, diag, upper, p), "call", call))
  }
  number <- if (!is.na(pmatch(method, "euclidian")[1L])) 1L else pmatch(method, distance_methods)
  if (length(method) != 1L || is.na(number)) {
    stop_cuarray("argument", "invalid distance method: ", describe_value(method))
  }
  method <- distance_methods[[number]]
  p <- if (method == "minkowski") as_host(p)
  if (method == "minkowski" && !isTRUE(is.numeric(p) && all(is.finite(p) & p > 0))) {
    stop_cuarray("argument", "distance(): invalid p: ", describe_value(p))
  }
  x <- as_column_matrix(x)
  attributes <- list(
    Size = nrow(x), Labels = rownames(x), Diag = diag, Upper = upper, method = method, p = p,
    call = call
  )
  .Call(C_dist, x, nrow(x), number, p %or% 2, attributes)
}

#' Nearest neighbours
#'
#' Finds the `k` rows of `x` that are nearest to each row of `query`, by Euclidean distance. The
#' search is exact, and makes no matrix of distances: it needs memory for the points, as doubles,
#' and for the result. Its time grows with `nrow(x) * nrow(query) * ncol(x)`. As in `dist()`, a
#' distance above about 1e154 is infinite, and one below about 1e-162 is zero.
#'
#' @param x,query Matrices or data frames of finite real numbers, on the host or the device, with a
#'   point in each row. A vector is one column. If both have column names, they are matched by name.
#' @param k How many neighbours to find, from 1 to `nrow(x)`.
#' @return A list of two `gpuArray` matrices, with `k` columns and a row for each query: `index` has
#'   row numbers of `x`, and `distance` has the distances, nearest first. Ties go to the earlier
#'   row. With `query = x`, a row is its own first neighbour unless earlier rows are at distance
#'   zero from it; if `k` of them are, it is not among its neighbours at all.
#' @examples
#' flowers <- as_gpu(iris[1:4])
#' gpu_knn(flowers, flowers[c(1, 51, 101), ], k = 3)
#'
#' # Rows 1 to 3 are equal, so the two neighbours of row 3 are rows 1 and 2.
#' gpu_knn(c(1, 1, 1, 5), k = 2)$index
#' @export
gpu_knn <- function(x, query = x, k) {
  x <- finite_points(x, "x")
  query <- if (missing(query)) x else finite_points(query, "query")
  if (ncol(query) != ncol(x)) {
    stop_cuarray(
      "shape", "'x' and 'query' must have the same number of columns: ", ncol(x), " and ",
      ncol(query)
    )
  }
  query <- with_columns_of(query, colnames(x), "query", "x")
  k <- if (!missing(k)) as_host(k)
  if (!is.numeric(k) || !isTRUE(k >= 1 & k <= nrow(x) & k == trunc(k))) {
    stop_cuarray(
      "argument", "'k' must be a whole number from 1 to the ", nrow(x), " rows of 'x', not ",
      describe_value(k)
    )
  }
  shape <- list(
    dim = as_dim(c(nrow(query), k)), dimnames = labels_or_null(list(rownames(query), NULL))
  )
  .Call(C_neighbours, x, nrow(x), query, nrow(query), k, TRUE, shape)
}

finite_points <- function(x, name) {
  x <- as_gpu(numeric_data(x, name))
  if (is.complex(x) || length(dim(x)) > 2L) {
    stop_cuarray("argument", "'", name, "' must be a real matrix or vector")
  }
  require_finite(x, name)
  as_column_matrix(x)
}
