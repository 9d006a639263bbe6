skip_if_not_installed("MatrixGenerics")

margin_calls <- function(side) {
  centres <- call(paste0(side, "Means"), quote(x), na.rm = TRUE)
  variants <- c(
    lapply(c("Vars", "Sds", "Medians", "Mads", "Mins", "Maxs", "Ranges", "LogSumExps", "Quantiles"),
      function(stem) list(list(stem), list(stem, na.rm = TRUE), list(stem, useNames = TRUE))
    ),
    lapply(c("max", "min", "average", "first", "last", "dense"), function(ties) {
      list(list("Ranks", ties.method = ties))
    }),
    lapply(1:9, function(type) {
      list(list("Quantiles", probs = c(0.1, 0.5), na.rm = TRUE, type = type))
    }),
    list(list(
      list("Ranks", useNames = TRUE), list("Cumsums"), list("Cumsums", useNames = TRUE),
      list("Quantiles", probs = 0.3), list("Quantiles", probs = 0.3, drop = FALSE),
      list("Vars", na.rm = TRUE, center = centres), list("Mads", center = centres, constant = 2),
      list("Medians", NULL, c(3, 1), TRUE, useNames = FALSE)
    ))
  )
  lapply(unlist(variants, recursive = FALSE), function(parts) {
    name <- call("::", quote(MatrixGenerics), as.name(paste0(side, parts[[1L]])))
    as.call(c(name, quote(x), parts[-1L]))
  })
}

margin_data <- function() {
  set.seed(1)
  x <- matrix(round(rnorm(40 * 7), 1) * (runif(280) < 0.6), 40)
  dimnames(x) <- list(paste0("r", 1:40), paste0("c", 1:7))
  gaps <- replace(x, c(3, 44, 45, 90), NA)
  gaps[7L, ] <- NA
  gaps[8L, -1L] <- NA
  gaps[9L, ] <- 0
  list(x, gaps, unname(matrix(replace(rpois(280, 2), 5, NA), 40)), x[1L, , drop = FALSE])
}

test_that("row and column statistics of an array are matrixStats'", {
  infinite <- rbind(c(1, Inf, 3), c(-Inf, -Inf, -Inf), c(0, -50, -800), c(Inf, Inf, 1))
  for (x in c(margin_data(), list(infinite, matrix(0, 0, 3)))) {
    codes <- c(margin_calls("row"), margin_calls("col"))
    expect_like_base(codes, list(x = x), tolerance = 1e-13, nan_is_na = TRUE, absolute = 1e-2)
  }
  expect_like_base(
    expression(
      MatrixGenerics::colRanks(x, preserveShape = TRUE), MatrixGenerics::rowVars(x, 5:2, -1),
      MatrixGenerics::rowVars(x[, 1]), MatrixGenerics::rowRanks(x, ties.method = "none"),
      MatrixGenerics::rowQuantiles(x, probs = 2), MatrixGenerics::rowVars(x, center = 1:2),
      MatrixGenerics::rowLogSumExps(x * 0 + rep(c(0, -50), c(40, 240)))
    ),
    list(x = margin_data()[[1L]]), tolerance = 1e-13
  )
})

test_that("those of a sparse matrix count its zeros", {
  for (x in margin_data()[1:2]) {
    for (code in c(margin_calls("row"), margin_calls("col"))) {
      downloads <- counted("downloads", actual <- eval(code, list(x = gpu_sparse(x))))
      expected <- suppressWarnings(eval(code, list(x = x)))
      expect_null(difference(as_host(actual), expected, 1e-13, TRUE, TRUE), label = deparse1(code))
      expect_identical(downloads, 0, label = deparse1(code))
    }
  }
  vast <- gpu_sparse(c(-2, 5, 1), c(1, 1, 2), c(1, 2, 2), dims = c(2e5, 2e5))
  expect_identical(as_host(MatrixGenerics::rowRanges(vast)[1:2, ]), cbind(c(-2, 0), c(5, 1)))
  expect_identical(sum(MatrixGenerics::colMads(vast)), 0)
})

test_that("blocks give those that need no whole column, and refuse the others", {
  whole <- function(code) grepl("Medians|Mads|Ranks|Quantiles|Cumsums", deparse1(code[[1L]]))
  by_column <- margin_calls("col")
  for (x in margin_data()[1:2]) {
    expect_blocks_like_base(
      c(margin_calls("row"), Filter(Negate(whole), by_column)), list(x = x), "x",
      function(x) gpu_blocks(x, 13)
    )
  }
  for (code in Filter(whole, by_column)) {
    expect_error(eval(code, list(x = gpu_blocks(x, 13))), "whole columns", class = "cuarray_error")
  }
})

test_that("with_gpu() runs matrixStats' functions and the generics on the device", {
  expect_same_in_scope(
    expression(
      matrixStats::rowVars(x), matrixStats::colMedians(x, useNames = TRUE),
      matrixStats::rowRanks(x), matrixStats::rowQuantiles(x, probs = 0.2),
      matrixStats::rowLogSumExps(x), MatrixGenerics::rowMads(x), matrixStats::colCumsums(x),
      matrixStats::colRanges(x, 1:9), matrixStats::rowSds(v, dim. = c(20L, 3L))
    ),
    scope_data(), stays = TRUE
  )
})
