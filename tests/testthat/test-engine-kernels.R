# NVRTC needs no GPU, so these tests check the generated source on any machine with CUDA.

cross_compiling <- function(code) {
  bquote({
    .Call(cuarray:::C_cross_compile, 90L)
    .(code)
  })
}

test_that("every operation, reduction and kernel template compiles for the GPU", {
  skip_if_not(gpu_info()$cuda_built, "built without CUDA")
  skip_on_cran()
  kernels <- in_new_process(
    variables = c(CUARRAY_BACKEND = "cpu"),
    cross_compiling(quote({
      operations <- .Call(cuarray:::C_operations)
      for (type in c("integer", "float", "double", "cfloat", "complex")) {
        x <- as_gpu(1:3, type)
        results <- lapply(names(operations), function(name) {
          tryCatch(
            .Call(cuarray:::C_map_many, name, list(x, x), 3, NULL),
            cuarray_argument_error = function(error) 0L
          )
        })
        for (group in split(results, seq_along(results) %/% 16L)) {
          gpu_eval(Reduce(`+`, group))
        }
        list(sum(x), mean(x), prod(x), gpu_eval(x[c(3, 1, 1)]))
      }
      m <- as_gpu(matrix(as.double(1:1024), 32))
      list(
        range(m), which.max(m), which.min(m), any(m > 0), all(m > 0), gpu_eval(t(m)), cor(m),
        sd(m), rbind(m, m)
      )
      m[2:3, 2:3] <- 0
      m[c(1, 1, 2)] <- 1:3
      as_host(rev(gpu_array(1:2, 2^31))[1:2])
      gpu_stats()$launches
    }))
  )
  expect_gt(kernels, 50)
})

test_that("every distribution and special function compiles for the GPU", {
  skip_if_not(gpu_info()$cuda_built, "built without CUDA")
  skip_on_cran()
  groups <- c(
    lapply(
      names(distribution_arguments), function(distribution) paste0(c("d", "p", "q"), distribution)
    ),
    list(c("beta", "lbeta", "choose", "lchoose"), c("besselJ", "besselK"))
  )
  compiles <- in_new_process(
    variables = c(CUARRAY_BACKEND = "cpu", CUARRAY_CACHE_DIR = withr::local_tempdir()),
    cross_compiling(bquote({
      x <- as_gpu(c(0.25, 0.5))
      for (group in .(groups)) {
        gpu_eval(Reduce(
          `+`,
          lapply(group, function(name) {
            .Call(cuarray:::C_quick_distribution, name, list(x, x, x), TRUE, FALSE)
          })
        ))
      }
      gpu_stats()$compiles
    }))
  )
  expect_gte(compiles, length(groups))
})

test_that("compiled kernels are kept on disk, and a damaged or unusable cache does no harm", {
  skip_if_not(gpu_info()$cuda_built, "built without CUDA")
  directory <- withr::local_tempdir()
  compiles <- function(directory) {
    code <- quote(c(sum(as_gpu(1:3) * 2L), gpu_stats()$compiles))
    # A GPU compiles for its own architecture, which need not be the one that is cross-compiled for.
    in_new_process(
      if (on_cuda()) code else cross_compiling(code),
      c(CUARRAY_CACHE_DIR = directory, CUARRAY_COMPILE = "always")
    )
  }
  expect_identical(compiles(directory), c(12, 1))
  expect_identical(compiles(directory), c(12, 0))
  entry <- list.files(directory, full.names = TRUE)
  bytes <- readBin(entry, "raw", 1e6)
  writeBin(replace(bytes, length(bytes) - 0:9, as.raw(7)), entry)
  expect_identical(compiles(directory), c(12, 1))
  # A full disk leaves an entry cut short.
  for (kept in c(0, length(bytes) %/% 2)) {
    writeBin(head(bytes, kept), entry)
    expect_identical(compiles(directory), c(12, 1))
  }
  withr::defer(Sys.chmod(directory, "755"))
  Sys.chmod(c(entry, directory), c("444", "555"))
  expect_identical(compiles(directory), c(12, 0))
  expect_identical(compiles(file.path(entry, "not-a-directory"))[[1L]], 12)
})

test_that("processes that fill one cache at once leave only whole entries", {
  skip_if_not(gpu_info()$cuda_built, "built without CUDA")
  skip_on_cran()
  variables <- c(CUARRAY_BACKEND = "cpu", CUARRAY_CACHE_DIR = withr::local_tempdir())
  code <- cross_compiling(quote(c(sum(as_gpu(1:3)), max(as_gpu(1:3)), gpu_stats()$compiles)))
  first <- parallel::mclapply(1:2, function(k) in_new_process(code, variables), mc.cores = 2L)
  expect_identical(lapply(first, head, 2L), list(c(6, 3), c(6, 3)))
  expect_length(list.files(variables[["CUARRAY_CACHE_DIR"]]), 2L)
  expect_identical(in_new_process(code, variables), c(6, 3, 0))
})

test_that("the cache drops its least used kernels, and no other file", {
  skip_if_not(gpu_info()$cuda_built, "built without CUDA")
  skip_on_cran()
  directory <- withr::local_tempdir()
  files <- file.path(directory, c("old.cuarray-kernel", "recent.cuarray-kernel", "other"))
  for (k in 1:3) {
    sparse <- file(files[[k]], "wb")
    seek(sparse, 200 * 2^20, rw = "write")
    writeBin(as.raw(0), sparse)
    close(sparse)
    Sys.setFileTime(files[[k]], Sys.time() - c(200, 100, 300)[[k]])
  }
  in_new_process(cross_compiling(quote(sum(as_gpu(1:3)))), c(CUARRAY_CACHE_DIR = directory))
  expect_identical(file.exists(files), c(FALSE, TRUE, TRUE))
})

test_that("every kernel for batches compiles for the GPU", {
  skip_if_not(gpu_info()$cuda_built, "built without CUDA")
  skip_on_cran()
  compiles <- in_new_process(
    variables = c(CUARRAY_BACKEND = "cpu", CUARRAY_CACHE_DIR = withr::local_tempdir()),
    cross_compiling(quote({
      for (a in list(gpu_batch(list(diag(2), diag(3)), "cfloat"), as_gpu(diag(5)))) {
        for (f in c(batch_matmul, batch_solve, batch_backsolve, batch_chol_solve, batch_lstsq)) {
          f(a, a)
        }
        for (f in c(
          batch_solve, batch_chol, batch_lu, batch_det, batch_qr, batch_eigen, batch_svd
        )) {
          f(a)
        }
      }
      list(batch_band_solve(matrix(1, 1, 40), 1:40, 0, 0), batch_lm(1:3, 1:3, c(1, 1, 1)))
      gpu_stats()$compiles
    }))
  )
  expect_gt(compiles, 40)
})

test_that("an interrupt while a kernel is compiled does not end R", {
  skip_if_not(gpu_info()$cuda_built, "built without CUDA")
  skip_on_cran()
  found <- in_new_process(
    variables = c(CUARRAY_BACKEND = "cpu", CUARRAY_CACHE_DIR = withr::local_tempdir()),
    cross_compiling(quote({
      x <- as_gpu(c(0.25, 0.5))
      vapply(c(qgamma, qbeta, qt), FUN.VALUE = "", function(f) {
        tryCatch(interrupt = function(condition) "interrupted", {
          system(paste("(sleep 0.04; kill -INT", Sys.getpid(), ")"), wait = FALSE)
          repeat {
            sum(if (identical(f, qt)) f(x, 2) else f(x, 2, 3))
          }
        })
      })
    }))
  )
  expect_identical(found, rep("interrupted", 3L))
})
