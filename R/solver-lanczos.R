# Lanczos's method with thick restarts. With one map it tridiagonalises a Hermitian matrix. With a
# map and its adjoint it bidiagonalises, and keeps a basis on each side.
#
# A search is a list of `bases`, of which `filled` vectors are in use; `small`, the upper triangle
# of the matrix in those bases, with one more column for the vector `following`; the numbers of
# `restarts` and of `probes` drawn so far; and the merits that were `locked` at the last new start.

# Gives the k values of highest `merit`, in decreasing order, and their vectors. A product reads
# about `entries` values.
lanczos <- function(maps, extents, type, k, merit, tol, maxit, entries) {
  tol <- check_number(tol, "tol")
  maxit <- max(check_number(maxit, "maxit"), 1)
  size <- min(2 * k + 20, extents[[1L]])
  bases <- lapply(extents, function(extent) {
    .Call(C_recycle_array, cast(0, type), extent * size, list(dim = as_dim(c(extent, size))))
  })
  search <- from_new_direction(list(
    bases = bases, small = matrix(0, size, size + 1), filled = 0, restarts = 0, probes = 0
  ))
  # Where products cost more than factoring the small matrix, it pays to look before it is full.
  stride <- max(10, ceiling(200 * size^3 / entries))
  wanted <- seq_len(k)
  while (search$restarts < maxit) {
    search <- extend_bases(search, maps, min(max(search$filled, k) + stride, size))
    ritz <- ritz_pairs(search, length(maps), merit)
    allowed <- base::pmax(tol * abs(ritz$values), machine_epsilon(type) * max(abs(ritz$values)))
    converged <- all(abs(ritz$couplings[wanted]) <= allowed[wanted])
    risen <- k > 1 && any(ritz$merits[wanted] - (search$locked %or% -Inf) > 100 * allowed[wanted])
    rivals <- runner_up_values(ritz, k, merit)
    full <- search$filled == size
    unrivalled <- !risen && are_outranked(ritz, rivals, k, allowed, if (full) 1e-2 else 1e-4)
    if (converged && (search$filled == extents[[1L]] || unrivalled)) {
      best <- wanted[order(ritz$values[wanted], decreasing = TRUE)]
      values <- as_gpu(ritz$values[best], if (is_single(type)) "float")
      return(list(values = values, bases = rotated_bases(search, ritz, best, k)))
    }
    if (converged && risen) {
      search$locked <- ritz$merits[wanted]
      search <- from_new_direction(thick_restart(search, ritz, wanted))
    } else if (full) {
      search <- thick_restart(search, ritz, union(seq_len((k + size) %/% 2), rivals))
    }
  }
  stop_cuarray(
    "numerical", "the ", k, " values did not converge in ", describe_count(maxit),
    " restarts: raise 'maxit' or 'tol'"
  )
}

# The best value beyond the first k. If merit rises toward both ends, each end has one.
runner_up_values <- function(ritz, k, merit) {
  rest <- seq_along(ritz$values)[-seq_len(k)]
  ends <- c(which.max(ritz$values[rest]), which.min(ritz$values[rest]))
  rest[ends[merit(c(1, -1)) > 0]]
}

# Whether the rivals are known well enough to be sure that they stay behind the first k.
are_outranked <- function(ritz, rivals, k, allowed, share) {
  gaps <- ritz$merits[[k]] - ritz$merits[rivals]
  all(abs(ritz$couplings[rivals]) <= base::pmax(gaps * share, allowed[rivals]))
}

# The part of x outside the first `count` vectors of a basis, as a unit vector and its length. The
# vector is NULL if there is no such part. Gram-Schmidt twice is enough.
orthonormal_part <- function(x, basis, count) {
  x <- gpu_eval(x)
  before <- euclidean_norm(x)
  if (!is.finite(before)) {
    stop_cuarray("numerical", "a product with 'A' overflowed")
  }
  if (count > 0) {
    used <- subvector(basis, 0, length(x) * as.double(count))
    form <- c(length(x), count)
    for (round in 1:2) {
      overlaps <- .Call(C_product, used, c(form, 1), conjugate(x), c(length(x), 1, 0), NULL)
      x <- x - .Call(C_product, used, c(form, 0), conjugate(overlaps), c(count, 1, 0), NULL)
    }
  }
  after <- euclidean_norm(x)
  if (after <= machine_epsilon(gpu_type(x)) * before) {
    list(length = 0)
  } else {
    list(vector = x / after, length = after)
  }
}

# Sets `following` to the part of x outside a basis, or to a new direction if it has none.
next_lanczos_vector <- function(search, x, side, count) {
  basis <- search$bases[[side]]
  part <- if (!is.null(x) && count < nrow(basis)) orthonormal_part(x, basis, count)
  search$length <- part$length %or% 0
  while (is.null(part$vector) && count < nrow(basis)) {
    search$probes <- search$probes + 1
    part <- orthonormal_part(
      random_probe(nrow(basis), search$probes, gpu_type(basis)), basis, count
    )
  }
  search$following <- part$vector
  search
}

from_new_direction <- function(search) {
  search$small[, search$filled + 1] <- 0
  next_lanczos_vector(search, NULL, 1L, search$filled)
}

extend_bases <- function(search, maps, last) {
  for (step in seq(search$filled + 1, last)) {
    for (side in seq_along(maps)) {
      current <- gpu_eval(search$following)
      search$bases[[side]][, step] <- current
      gpu_eval(search$bases[[side]])
      product <- maps[[side]](current)
      if (side < length(maps)) {
        search <- next_lanczos_vector(search, product, 2L, step - 1)
        search$small[step, step] <- search$length
      } else {
        search <- next_lanczos_vector(search, product, 1L, step)
        search$small[step, step + 1] <- search$length
      }
    }
    if (length(maps) == 1L) {
      search$small[step, step] <- Re(sum(conjugate(current) * product))
    }
  }
  search$filled <- last
  search
}

# The small matrix's values by falling merit, their vectors for each side, and their residuals.
ritz_pairs <- function(search, sides, merit) {
  size <- search$filled
  square <- search$small[seq_len(size), seq_len(size), drop = FALSE]
  if (sides == 1L) {
    parts <- base::eigen(t(square), symmetric = TRUE)
    values <- parts$values
    vectors <- list(parts$vectors)
  } else {
    parts <- base::svd(square)
    values <- parts$d
    vectors <- list(parts$v, parts$u)
  }
  ranking <- order(merit(values), decreasing = TRUE)
  vectors <- lapply(vectors, function(side) side[, ranking, drop = FALSE])
  list(
    values = values[ranking], merits = merit(values)[ranking], vectors = vectors,
    couplings = search$small[size, size + 1L] * vectors[[sides]][size, ]
  )
}

# The chosen Ritz vectors of each side, padded with zeros to `width` columns.
rotated_bases <- function(search, ritz, chosen, width) {
  Map(search$bases, ritz$vectors, f = function(basis, vectors) {
    rotation <- matrix(0, ncol(basis), width)
    rotation[seq_len(nrow(vectors)), seq_along(chosen)] <- vectors[, chosen]
    basis %*% as_gpu(rotation, gpu_type(basis))
  })
}

thick_restart <- function(search, ritz, chosen) {
  kept <- seq_along(chosen)
  search$bases <- rotated_bases(search, ritz, chosen, nrow(search$small))
  search$small[] <- 0
  search$small[cbind(kept, kept)] <- ritz$values[chosen]
  search$small[kept, length(kept) + 1] <- ritz$couplings[chosen]
  search$filled <- length(kept)
  search$restarts <- search$restarts + 1
  search
}
