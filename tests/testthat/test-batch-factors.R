test_that("batch_chol() matches chol(), and reads only the upper triangle", {
  set.seed(1)
  for_batches(function(orders, type) {
    a <- lapply(orders, definite_slice, type)
    roots <- on_batches(batch_chol, type, list(lapply(a, function(m) `[<-`(m, lower.tri(m), NA))))
    if (is.complex(a[[1L]])) {
      roots <- as_slices(roots)
      expect_slices(lapply(roots, function(r) adjoint(r) %*% r), a, type)
      expect_true(all(vapply(
        roots, function(r) all(r[lower.tri(r)] == 0, diag(r) == Mod(diag(r))), NA
      )))
    } else {
      expect_slices(roots, lapply(a, chol), type)
    }
  })
})

test_that("batch_chol() says which slices are not positive definite", {
  for (order in c(2, 32, 33, 100)) {
    a <- outer(diag(order), c(4, -1, 0, NaN, 9))
    expect_error(
      batch_chol(a), "slices 2, 3: not positive definite", class = "cuarray_numerical_error"
    )
    roots <- batch_chol(a, on_error = "na")
    expect_identical(
      batch_status(roots), c("ok", rep("not positive definite", 2), "non-finite", "ok")
    )
    expect_identical(as_host(roots[, , ]), outer(diag(order), c(2, NA, NA, NA, 3)))
  }
  expect_identical(batch_status(batch_chol(diag(2))), "ok")
})

# Elimination as LAPACK describes it.
lu_by_definition <- function(m) {
  pivot <- integer(min(dim(m)))
  for (k in seq_along(pivot)) {
    pivot[[k]] <- k - 1L + which.max(abs(Re(m[k:nrow(m), k])) + abs(Im(m[k:nrow(m), k])))
    m[c(k, pivot[[k]]), ] <- m[c(pivot[[k]], k), ]
    below <- seq_len(nrow(m)) > k
    right <- seq_len(ncol(m)) > k
    m[below, k] <- m[below, k] / m[k, k]
    m[below, right] <- m[below, right] - outer(m[below, k], m[k, right])
  }
  list(lu = m, pivot = matrix(pivot))
}

test_that("batch_lu() and batch_det() pivot as LAPACK does", {
  set.seed(2)
  for_batches(function(orders, type) {
    a <- lapply(orders, regular_slice, type)
    expected <- lapply(a, lu_by_definition)
    parts <- on_batches(batch_lu, type, list(a))
    expect_slices(parts$lu, lapply(expected, `[[`, "lu"), type)
    expect_identical(as_slices(parts$pivot), lapply(expected, `[[`, "pivot"))
    logs <- as_host(on_batches(batch_det, type, list(a), logarithm = TRUE))
    values <- lapply(a, function(m) eigen(m, FALSE, only.values = TRUE)$values)
    expect_slices(
      list(matrix(logs$modulus)), list(vapply(values, function(v) sum(log(Mod(v))), 0)), type
    )
    expect_slices(
      list(matrix(logs$sign)), list(unlist(lapply(values, function(v) prod(v / Mod(v))))), type
    )
  })
})

test_that("ties, rectangles and singular slices are factored as by LAPACK", {
  ties <- list(
    rbind(c(1, 1, 0, 2), c(1, 2, 1, 0), c(2, 2, 1, 1), c(-2, -1, 0, 1)),
    rbind(c(1, 2), c(1 + 2^-50, 1))
  )
  for (m in c(ties, list(matrix(c(1, 4, 2, 3, 5, 7), 2), cbind(1:3, c(2, 9, 4))))) {
    expect_equal(lapply(batch_lu(m), function(part) as_slices(part)[[1L]]), lu_by_definition(m))
  }
  a <- list(
    first = ties[[1L]], zero = matrix(0, 2, 2), twice = cbind(1:2, 2 * 1:2), none = diag(0),
    minus = matrix(-2)
  )
  expect_equal(as_host(batch_det(a)), vapply(a, det, 0))
  expect_identical(as_host(batch_det(a, TRUE)$sign), vapply(a, function(m) determinant(m)$sign, 0L))
  parts <- batch_lu(a, "na")
  expect_identical(batch_status(parts), c("ok", "singular", "singular", "ok", "ok"))
  expect_identical(as_host(parts$pivot[["zero"]]), matrix(NA_integer_, 2))
  expect_error(batch_det(diag(c(1, NA))), "non-finite", class = "cuarray_numerical_error")
  large <- regular_slice(80, "double")
  expect_equal(as_host(batch_det(large)), det(large))
})

test_that("batch_qr() gives base R's Q and R", {
  set.seed(3)
  for_batches(function(orders, type) {
    a <- lapply(orders, function(n) random_slice(2 * n + 1, n, type))
    parts <- lapply(on_batches(batch_qr, type, list(a)), as_slices)
    if (is.complex(a[[1L]])) {
      expect_slices(Map(`%*%`, parts$q, parts$r), a, type)
      expect_slices(lapply(parts$q, function(q) adjoint(q) %*% q), lapply(orders, diag), type)
      expect_true(all(vapply(parts$r, function(r) all(r[lower.tri(r)] == 0), NA)))
    } else {
      expect_slices(parts$q, lapply(a, function(m) qr.Q(qr(m))), type)
      expect_slices(parts$r, lapply(a, function(m) qr.R(qr(m))), type)
    }
  })
  a <- list(
    diag(3), random_slice(2, 5, "double"), random_slice(4, 4, "double"), cbind(1:3, 0),
    random_slice(400, 2, "double")
  )
  for (slices in list(a, list(random_slice(90, 70, "double")))) {
    parts <- batch_qr(slices)
    expect_slices(parts$q, lapply(slices, function(m) qr.Q(qr(m), FALSE)), "double")
    expect_slices(parts$r, lapply(slices, function(m) qr.R(qr(m))), "double")
  }
})
