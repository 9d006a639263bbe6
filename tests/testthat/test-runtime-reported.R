test_that("the faults that users of other libraries reported are absent", {
  expect_reported_cases(large = FALSE)
})

test_that("the faults that were found in cuarray itself are absent", {
  attached <- function(packages, code) {
    in_new_process(attach = FALSE, bquote({
      for (package in .(packages)) suppressMessages(library(package, character.only = TRUE))
      .(substitute(code))
    }))
  }
  fails <- function(code) inherits(tryCatch(code, error = identity), "cuarray_error")
  for (case in parse(reference_file("cases", "faults.R"))) {
    needed <- intersect(c("DelayedArray", "haven", "kernlab", "reshape2", "vctrs"), all.names(case))
    if (identical(case[[3L]][[1L]], quote(attached))) {
      needed <- eval(case[[3L]][[2L]])
    }
    if (all(nzchar(vapply(needed, function(package) system.file(package = package), "")))) {
      found <- eval(case[[3L]], list(attached = attached, fails = fails), globalenv())
      expect_identical(as_host(found), eval(case[[4L]]), label = case[[2L]])
    }
  }
})
