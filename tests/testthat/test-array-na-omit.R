test_that("na.omit() and na.exclude() drop and record what base R does", {
  x <- as.matrix(airquality)
  named <- `rownames<-`(x, paste0("day", seq_len(nrow(x))))
  expect_like_base(
    expression(
      na.omit(x), na.exclude(named), na.omit(x[, 1]), na.exclude(named[, 2] > 200),
      na.omit(x[, 3:4]), na.omit(x * NaN), na.omit(x[0, ]), na.omit(x[, 1] * 1i), na.omit(cube)
    ),
    list(x = x, named = named, cube = array(x, c(51, 3, 6)))
  )
  buffer <- creategpu(x, nrow(x), ncol(x))
  expect_identical(as_host(na.omit(buffer)), na.omit(unname(x)))
})
