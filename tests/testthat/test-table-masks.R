masked_names <- cuarray:::rows_with("is_mask")

# What code gives, or its error with the call, in a new R after these packages have been attached.
outcomes_with <- function(packages, code) {
  in_new_process(
    attach = FALSE,
    bquote({
      grDevices::pdf(NULL)
      for (package in .(packages)) {
        suppressMessages(library(package, character.only = TRUE))
      }
      lapply(.(code), function(each) {
        set.seed(1)
        tryCatch(suppressWarnings(suppressMessages(eval(each, globalenv()))), error = function(e) {
          c(gsub("[0-9]{7}", "", conditionMessage(e)), deparse(conditionCall(e)))
        })
      })
    })
  )
}

# Calls of each name, on each of these values alone, twice over, and beside plain ones.
calls_of <- function(names, values) {
  unlist(lapply(names, function(name) {
    lapply(values, function(x) {
      list(call(name, x), call(name, x, x), call(name, x, 2), call(name, quote(diag(2)), x))
    })
  }))
}

plain_values <- expression(c(a = 2, b = 0.5), matrix(c(4, 1, 1, 3), 2), factor(2:1), "text")

test_that("plain data gives R's own values and errors, under the same call", {
  code <- c(
    # Before R 4.3 an error shows the call in the closure that stands in for `%*%`. And what
    # glm.fit() says of such data varies from run to run.
    calls_of(setdiff(masked_names, c("%*%", "glm.fit")), plain_values),
    alist(
      dist(scale(diag(3)), "max"), cor(rnorm(5), runif(5)), findInterval(runif(5), sort(runif(3))),
      var(rnorm(3), runif(3)), backsolve(diag(runif(2)), rnorm(2)), ifelse(TRUE, 1, stop()),
      local(outer(1:2, 1:2, "own"), list2env(list(own = function(a, b) a - b))),
      local(apply(diag(2), 1, "own"), list2env(list(own = sum))), formals(dgamma), colSums(),
      Vectorize(dnorm)(1:2, 0:1), dgamma(1, 2, 2, 3), match(), order(),
      glm.fit(diag(2), 1:2)$coefficients, tryCatch(colSums(undefined), error = conditionMessage),
      1:2 %*% diag(2), tryCatch(1:2 %*% 1:3, error = conditionMessage),
      {
        setMethod("colSums", "character", function(x, na.rm, dims, ...) "mine")
        colSums("text")
      }
    )
  )
  expect_identical(outcomes_with("cuarray", code), outcomes_with(character(), code))
})

test_that("masks evaluate their operands in the order that R's functions do", {
  for (name in masked_names) {
    operands <- cuarray:::function_table[[name]]$operands
    if (length(setdiff(operands, "...")) > 1L && !name %in% c("sweep", "all.equal")) {
      order_in <- function(f) {
        seen <- character()
        note <- function(operand) {
          seen <<- c(seen, operand)
          if (operand == "qr") qr(diag(1)) else if (operand %in% c("r", "l")) diag(1) else 1
        }
        given <- setdiff(operands, c(if ("rate" %in% operands) "scale", "mu"))
        arguments <- sapply(given, function(operand) call("note", operand))
        if (name %in% c("lm.fit", "lm.wfit")) {
          arguments$x <- bquote(as.matrix(.(arguments$x)))
        }
        suppressWarnings(do.call(f, arguments))
        seen
      }
      expect_identical(
        order_in(get(name, "package:cuarray")), order_in(cuarray:::home_function(name)),
        label = name
      )
    }
  }
})

test_that("a mask follows what lies behind it on the search path", {
  found <- in_new_process(quote({
    attach(list(rank = function(x) "behind"), pos = 3L, name = "other", warn.conflicts = FALSE)
    with_other <- list(rank(2:1), is_gpu(rank(as_gpu(2:1))))
    detach("other")
    c(with_other, list(rank(2:1)))
  }))
  expect_identical(found, list("behind", TRUE, c(2, 1)))
})

own_values <- list(
  bit64 = expression(as.integer64(c(3, -1, -7))),
  spam = expression(as.spam(diag(4, 2)), chol(as.spam(diag(4, 2)))),
  SparseM = expression(as.matrix.csr(diag(4, 2))),
  proxy = expression(data.frame(a = 1:2, b = c(4, 9))),
  Matrix = expression(Matrix(c(4, 1, 1, 3), 2), Diagonal(2) > 0),
  IRanges = expression(Rle(c(1, 2)), NumericList(1:2, 3)),
  DelayedArray = expression(DelayedArray(diag(2)))
)

# Each of these stays on the device, and has R's value.
on_device <- expression(
  var(x), order(x), apply(x, 2, sum), colSums(x), rowMeans(x), cor(x), sd(x), rank(x), which(x > 9),
  which.max(x), pmax(x, 9), pmin(0, x), order(x[, 1], -x[, 2]), match(x, 1:9), x %in% 3,
  sweep(x, 2, 1:2), crossprod(x), tcrossprod(diag(2), x), x %*% 1:2, dnorm(x), dpois(1, x), drop(x),
  diag(x), norm(x), solve(crossprod(x)), kronecker(x, 1:2), qr.R(qr(x))^2, scale(x), t(x), sort(x),
  rowsum(x, rep(1:2, 10)), mean(x), unique(x), cbind(x, 1), aperm(x), lower.tri(x),
  backsolve(crossprod(x), 1:2)
)

for (package in names(own_values)) {
  test_that(paste("cuarray and", package, "harm each other in neither order"), {
    skip_if(!nzchar(system.file(package = package)), paste(package, "is not installed"))
    shared <- outcomes_with(package, expression({
      others <- setdiff(search(), paste0("package:", c("base", getOption("defaultPackages"))))
      unlist(lapply(others, ls))
    }))
    shared <- intersect(c(masked_names, names(cuarray:::function_table)), shared[[1L]])
    expect_gt(length(shared), 0L)
    # What base R's diag() says of a DelayedArray depends on memory that it should not read, and so
    # does aperm() of such a `perm`.
    shared <- setdiff(shared, if (package == "DelayedArray") "diag")
    code <- Filter(
      function(each) !identical(each, quote(aperm(diag(2), DelayedArray(diag(2))))),
      calls_of(shared, c(own_values[[package]], plain_values[1:2]))
    )
    code <- lapply(code, function(each) {
      bquote(utils::capture.output(str(.(each), give.attr = TRUE)))
    })
    expected <- outcomes_with(package, code)
    x <- cbind(1:20, (1:20)^2 %% 7 + 1)
    moved <- lapply(on_device, function(each) {
      bquote(local({
        x <- as_gpu(.(x))
        options(cuarray.fallback = "error")
        as_host(.(each))
      }))
    })
    for (packages in list(c(package, "cuarray"), c("cuarray", package))) {
      found <- outcomes_with(packages, c(code, moved))
      expect_identical(found[seq_along(code)], expected)
      expect_equal(found[-seq_along(code)], lapply(on_device, eval, list(x = x), globalenv()))
    }
  })
}
