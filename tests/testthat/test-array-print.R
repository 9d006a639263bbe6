test_that("print shows a heading and then what R shows", {
  for (x in c(special_values, assorted_shapes())) {
    on_device <- as_gpu(x)
    expect_identical(capture.output(on_device)[-1L], capture.output(x))
  }
  heading <- capture.output(print(as_gpu(matrix(0, 2, 30), "float")))[[1L]]
  expect_identical(heading, paste0("<gpuArray: 2 x 30, float, on ", gpu_info()$backend, ">"))
  expect_identical(capture.output(print(as_gpu(pi), digits = 3))[-1L], "[1] 3.14")
  expect_output(print(list(a = as_gpu(1:2))), "\\[1\\] 1 2")
  expect_output(print(creategpu(1:2)), "<gpuBuffer: 2 x 1, double")
})

test_that("a large array prints its leading part", {
  withr::local_options(max.print = 12)
  x <- matrix(1:4000, 1000)
  expect_identical(capture.output(as_gpu(x))[2:5], capture.output(x[1:3, ]))
  expect_output(print(as_gpu(array(1:4000, c(2, 2, 1000)))), "omitted 3988 entries")
})

test_that("str shows R's lines after the type and device", {
  prefix <- paste0("^ gpuArray \\([a-z]+, ", gpu_info()$backend, "\\)")
  for (x in c(
    special_values, assorted_shapes()[c("one", "empty", "labelled", "tagged", "cube")],
    list(1:500, matrix(rnorm(600), 30))
  )) {
    expect_identical(sub(prefix, "", capture.output(str(as_gpu(x)))), capture.output(str(x)))
  }
})
