# Direct solutions of sparse systems. Triangular ones stay on the device.

# Reads only one triangle of a square matrix.
solve_triangle <- function(a, b, upper, attributes) {
  check_triangle(a, b)
  .Call(C_solve_sparse_triangle, layout_by(a, FALSE), upper, b, attributes)
}

check_triangle <- function(a, b) {
  if (NROW(b) != nrow(a) || nrow(a) != ncol(a)) {
    stop_cuarray(
      "shape", "a triangular system needs a square matrix and as many rows on the right, not ",
      describe_shape(a), " and ", describe_shape(b)
    )
  }
  zero <- sparse_diagonal(a) == 0
  if (any(zero, na.rm = TRUE)) {
    stop_cuarray("numerical", "singular matrix: first zero in diagonal [", which.max(zero), "]")
  }
}

# A triangular matrix and sparse sides. The system is halved until the columns of `b` that have
# entries are small enough to be made dense, so memory follows the solution's entries.
solve_sparse_sides <- function(a, b, upper) {
  sides <- layout_by(b, TRUE)
  present <- line_lengths(sides) > 0L
  used <- true_positions(present)
  if (length(used) == 0L) {
    return(b)
  }
  order <- nrow(a)
  if (order == 1L || as.double(order) * length(used) <= sparse_limits$elements) {
    dense <- as_dense(new_sparse(pick_lines(sides, used), TRUE))
    x <- own_layout(as_sparse(solve_triangle(a, dense, upper, list(dim = dim(dense))), "b"))
    starts <- gather(x$starts, starts_for(present) + 1)
    return(new_sparse(new_layout(starts, x$indices, x$values, order), TRUE))
  }
  halves <- list(seq_len(order %/% 2L), seq.int(order %/% 2L + 1L, order))
  first <- halves[[1L + upper]]
  second <- halves[[2L - upper]]
  known <- solve_sparse_sides(a[first, first, drop = FALSE], b[first, , drop = FALSE], upper)
  rest <- b[second, , drop = FALSE] - a[second, first, drop = FALSE] %*% known
  rest <- solve_sparse_sides(a[second, second, drop = FALSE], rest, upper)
  bind_sparse("rbind", `names<-`(if (upper) list(rest, known) else list(known, rest), c("", "")))
}

# `k` is NULL for all columns.
sparse_solve_triangular <- function(r, x, k, upper, transpose) {
  x <- dense_matrix_data(x, "x")
  if (!is_sparse(r)) {
    return(solve_triangular(dense_matrix_data(r, "r"), x, k, upper, transpose))
  }
  k <- check_triangle_order(k, r, x)
  transpose <- check_flag(transpose, "transpose")
  used <- seq_len(k)
  r <- r[used, used, drop = FALSE]
  solve_triangle(
    if (transpose) t(r) else r, as_column_matrix(x)[used, , drop = FALSE],
    check_flag(upper, "upper.tri") != transpose, list(dim = if (is.matrix(x)) unname(c(k, ncol(x))))
  )
}

sparse_backsolve <- function(r, x, k, upper.tri = TRUE, transpose = FALSE, ...) {
  sparse_solve_triangular(r, x, if (!missing(k)) k, upper.tri, transpose)
}
sparse_forwardsolve <- function(l, x, k, upper.tri = FALSE, transpose = FALSE) {
  sparse_solve_triangular(l, x, if (!missing(k)) k, upper.tri, transpose)
}

sparse_solve <- function(a, b, ...) {
  a <- sparse_or_dense(a, "a")
  if (!is_sparse(a)) {
    return(solve(a, as_dense(b), ...))
  }
  if (nrow(a) != ncol(a)) {
    stop_cuarray("shape", "'a' (", describe_shape(a), ") must be square")
  }
  if (missing(b)) {
    b <- sparse_identity(nrow(a), gpu_type(a))
    colnames(b) <- rownames(a)
  }
  b <- sparse_or_dense(b, "b")
  offsets <- zero_unless(
    entry_coordinates(a, 2L) - entry_coordinates(a, 1L), is_nonzero(stored_values(a))
  )
  upper <- all(offsets >= 0)
  if (!upper && !all(offsets <= 0)) {
    return(solve_on_host(a, b))
  }
  if (!is_sparse(b)) {
    return(solve_triangle(a, b, upper, labelled_solution(nrow(a), colnames(a), b)))
  }
  check_triangle(a, b)
  type <- algebra_type(stored_values(a), stored_values(b))
  x <- solve_sparse_sides(`dimnames<-`(a, NULL), `dimnames<-`(sparse_of_type(b, type), NULL), upper)
  `dimnames<-`(x, list(colnames(a), colnames(b)))
}

solve_on_host <- function(a, b) {
  if (
    is.complex(stored_values(a)) || is.complex(if (is_sparse(b)) stored_values(b) else b)
  ) {
    stop_cuarray("argument", "a complex sparse system must be triangular: try gpu_gmres()")
  }
  x <- with_error_class("numerical", on_host("solve", a, b, .function = Matrix::solve))
  if (is_sparse(b)) {
    return(as_sparse(x, "b"))
  }
  reshaped(as.vector(as(x, "matrix")), labelled_solution(nrow(a), colnames(a), b))
}
