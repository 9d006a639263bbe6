distance_methods <- c("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski")

# The call of `f` that a method is answering.
answered_call <- function(frame, f) {
  call <- sys.call(frame)
  call[[1L]] <- sys.call(frame - 1L)[[1L]]
  without_data(match.call(f, call, envir = sys.frame(sys.parents()[[frame]])))
}

plain_dist <- function(...) {
  call <- answered_call(sys.nframe(), stats::dist)
  `attr<-`(stats::dist(...), "call", call)
}

array_dist <- function(x, method = "euclidean", diag = FALSE, upper = FALSE, p = 2) {
  call <- answered_call(sys.nframe(), stats::dist)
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
  .Call(C_as_dist, .Call(C_dist, x, nrow(x), number, p %or% 2), attributes)
}

array_as_dist <- function(m, diag = FALSE, upper = FALSE) {
  call <- `[[<-`(without_data(match.call()), 1L, quote(as.dist.default))
  if (!is_real_operand(m) || !is.matrix(m) || nrow(m) != ncol(m)) {
    return(`attr<-`(checked_on_host("as.dist", m, diag, upper), "call", call))
  }
  size <- as.double(nrow(m))
  # From the end, the triangle's columns have 1, 2, 3, ... elements.
  later <- size * (size - 1) / 2 - iota(size * (size - 1) / 2)
  columns <- floor((sqrt(8 * later + 1) - 1) / 2)
  values <- gather(m, (size - 1 - columns) * size - (later - columns * (columns + 1) / 2))
  attributes <- list(
    Labels = rownames(m) %or% colnames(m), Size = nrow(m), call = call, Diag = diag, Upper = upper
  )
  .Call(C_as_dist, cast(values, if (is.integer(m)) "integer" else "double"), attributes)
}

# How many points a "dist" object has.
dist_size <- function(d) {
  size <- attr(d, "Size")
  if (!is.numeric(d) || !is.numeric(size) || !isTRUE(length(d) == size * (size - 1) / 2)) {
    stop_cuarray("argument", "invalid dissimilarities: their 'Size' does not fit their length")
  }
  size
}

dist_as_matrix <- function(d) {
  extents <- as_dim(rep(dist_size(d), 2L))
  low <- pmin(margin_index(extents, 1L), margin_index(extents, 2L)) - 1
  gap <- abs(margin_index(extents, 1L) - margin_index(extents, 2L))
  values <- gather(cast(d, "double", NULL), low * extents[[1L]] - low * (low + 1) / 2 + gap)
  labels <- as.character(attr(d, "Labels") %or% seq_len(extents[[1L]]))
  reshaped(where(gap == 0L, 0, values), list(dim = extents, dimnames = list(labels, labels)))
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
