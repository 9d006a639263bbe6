test_that("diag follows R", {
  set.seed(14)
  square <- matrix(1:9, 3, dimnames = list(letters[1:3], letters[1:3]))
  for (x in c(assorted_shapes(), list(square, 1:3, c(TRUE, NA), c(1i, 2), matrix(TRUE, 3, 2)))) {
    expect_like_base(
      expression(diag(x), diag(x, names = FALSE), diag(x, 4), diag(x, 2, 5), diag(x, nrow = 0)),
      list(x = x)
    )
  }
})

test_that("diag<- follows R", {
  set.seed(15)
  for (x in c(
    assorted_shapes(), list(matrix(1:12, 4), matrix(1:12, 3), random_array(c(700, 600)))
  )) {
    data <- list(x = x, v = seq_len(min(dim(x), length(x))) + 0.5)
    expect_like_base(
      expression(
        `diag<-`(x, 0L), `diag<-`(x, v), `diag<-`(x * 2, NA), `diag<-`(x, 1:5), `diag<-`(x, 1i)
      ),
      data
    )
  }
})
