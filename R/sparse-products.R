# Products with sparse matrices.

# A block of lines at a time, which bounds the workspace and keeps each block's starts integers.
layout_product <- function(a, b, extents) {
  type <- algebra_type(a$values, b$values)
  products <- line_sums(a, gather(line_lengths(b), a$indices + 1L))
  # A line of the result is at least as long as the average of those that are added to make it.
  fewest <- ceiling(sum(products / pmax(line_lengths(a), 1L)))
  require_room(
    fewest, 4 + element_bytes(type), "a product of ", paste(extents, collapse = " x "),
    " with at least ", describe_count(fewest), " entries"
  )
  blocks <- (cumsum(products) - products) %/% sparse_limits$products +
    (iota(length(products)) - 1L) %/% sparse_limits$lines
  firsts <- 1
  if (sum(products) > sparse_limits$products || length(products) > sparse_limits$lines) {
    firsts <- positions_on_host(true_positions(run_starts(list(blocks), iota(length(blocks)))))
  }
  sizes <- diff(c(firsts, line_count(a) + 1))
  parts <- Map(firsts, sizes, f = function(first, size) {
    if (sum(subvector(products, first - 1, size)) == 0) {
      return(empty_layout(size, b$width, type))
    }
    block <- if (length(firsts) == 1L) a else pick_lines(a, iota(size) + (first - 1))
    made <- .Call(C_layout_times_layout, block, b)
    if (length(made) == 0L) {
      return(sorted_product(block, b, type))
    }
    new_layout(made[[1L]], made[[2L]], made[[3L]], b$width)
  })
  if (length(parts) == 1L) parts[[1L]] else join_lines(parts)
}

# For what a back end declines, as cuSPARSE does some very wide products: lists every product of two
# entries, and adds those at one place.
sorted_product <- function(a, b, type) {
  terms <- pick_lines(b, a$indices + 1L)
  owners <- entry_lines(terms) + 1L
  values <- as_double_precision(gather(a$values, owners)) * as_double_precision(terms$values)
  lines <- gpu_eval(gather(entry_lines(a), owners))
  product <- layout_of_triplets(lines, terms$indices, values, line_count(a), b$width)
  with_values(product, gpu_eval(cast(product$values, type)))
}

# A sparse matrix times a dense one, or times the transpose of one whose result is wanted likewise.
times_dense <- function(x, y, turned, labels) {
  vectors <- dim(y)[[2L - turned]]
  extents <- c(nrow(x), vectors)
  require_dense_room(if (turned) rev(extents) else extents, algebra_type(stored_values(x), y))
  # The engine reads and writes by rows, which is how R stores the transposes.
  by_rows <- if (turned || vectors == 1L) y else t(y)
  shape <- list(dim = rev(extents))
  product <- if (is_recorded(y)) {
    .Call(C_layout_times_recorded, layout_by(x, FALSE), layout_by(x, TRUE), by_rows, vectors, shape)
  } else {
    .Call(C_layout_times_dense, layout_by(x, FALSE), by_rows, vectors, shape)
  }
  product <- if (turned) product else t(product)
  reshaped(product, list(dim = dim(product), dimnames = labels_or_null(labels)))
}

# One side of a product as a matrix. A vector lies along the shared dimension if it can.
product_side <- function(x, transposed, depth, shared) {
  if (length(dim(x)) == 2L) {
    return(if (transposed) t(if (is_sparse(x)) x else as_gpu(x)) else x)
  }
  extents <- if (length(x) == depth || depth != 1L) c(length(x), 1L) else c(1L, length(x))
  reshaped(x, list(dim = as_dim(if (shared == 1L) extents else rev(extents))))
}

# `boolean` is Matrix's `boolArith`: TRUE asks only where entries are, as NA does of two patterns.
sparse_product <- function(x, y, turns_x = FALSE, turns_y = FALSE, boolean = NA) {
  sparse_vectors <- vapply(list(x, y), function(v) isS4(v) && is(v, "sparseVector"), NA)
  x <- sparse_or_dense(x, "x")
  y <- sparse_or_dense(y, "y")
  if (isTRUE(boolean) || (is.na(boolean) && is_pattern(x) && is_pattern(y))) {
    present <- lapply(list(x, y), function(side) map_entries(as_sparse(side, "x"), is_nonzero))
    return(as_pattern(sparse_product(present[[1L]], present[[2L]], turns_x, turns_y, FALSE) > 0))
  }
  left <- product_side(x, turns_x, dim(y)[1L + turns_y], 2L)
  right <- product_side(y, turns_y, ncol(left), 1L)
  if (ncol(left) != nrow(right)) {
    stop_cuarray(
      "shape", "non-conformable arguments: ", describe_shape(x), " and ", describe_shape(y)
    )
  }
  left <- if (sparse_vectors[[1L]]) as_sparse(left, "x") else left
  right <- if (sparse_vectors[[2L]]) as_sparse(right, "y") else right
  labels <- c(dimnames(left)[1L] %or% list(NULL), dimnames(right)[2L] %or% list(NULL))
  if (all(names(labels) == "")) {
    names(labels) <- NULL
  }
  if (!is_sparse(right)) {
    times_dense(left, right, FALSE, labels)
  } else if (!is_sparse(left)) {
    times_dense(t(right), left, TRUE, labels)
  } else {
    by_column <- left@by_column && right@by_column
    sides <- lapply(if (by_column) list(right, left) else list(left, right), layout_by, by_column)
    product <- layout_product(sides[[1L]], sides[[2L]], c(nrow(left), ncol(right)))
    new_sparse(product, by_column, labels)
  }
}

cross_product <- function(x, y, turns_x, ...) {
  sparse_product(x, y %or% x, turns_x, !turns_x, list(...)$boolArith %or% NA)
}

# Loops are made of products with a vector, so that case takes as little R code as it can.
sparse_times <- function(x, y) {
  quick <- .Call(C_quick_sparse_product, x, y, FALSE)
  if (!is.null(quick)) {
    return(quick)
  }
  operands <- list(read_operand(x), read_operand(y))
  require_exact_totals("%*%", operands)
  boolean <- is_pattern(x) && is_pattern(y) && product_keeps_patterns()
  sparse_product(operands[[1L]], operands[[2L]], boolean = boolean)
}

# Matrix 1.5's `%*%` of two patterns is a pattern, and 1.7's counts.
product_keeps_patterns <- function() {
  pattern <- Matrix::sparseMatrix(1L, 1L)
  is(pattern %*% pattern, "nMatrix")
}

sparse_crossprod <- function(x, y = NULL, ...) {
  .Call(C_quick_sparse_product, x, y, TRUE) %or% cross_product(x, y, TRUE, ...)
}
sparse_tcrossprod <- function(x, y = NULL, ...) cross_product(x, y, FALSE, ...)

# The default method would make both sides dense. The method has base R's names for its arguments.
# nolint start: object_name_linter.
sparse_kronecker <- function(X, Y, FUN = "*", make.dimnames = FALSE, ...) {
  if (any(vapply(list(X, Y), function(x) is_sparse(x) && is.complex(stored_values(x)), NA))) {
    return(kronecker(dense_data(X, "X"), dense_data(Y, "Y"), FUN, make.dimnames, ...))
  }
  product <- on_host("kronecker", X, Y, FUN, make.dimnames, ..., .function = methods::kronecker)
  as_gpu(sparse_or_dense(product, "X"))
}
# nolint end
