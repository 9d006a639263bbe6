# What running code shows: its value and visibility, conditions, output and the random stream.
observed <- function(code, data) {
  frame <- list2env(data, parent = globalenv())
  conditions <- list()
  keep <- function(condition) {
    conditions[[length(conditions) + 1L]] <<- list(
      class(condition), conditionMessage(condition), conditionCall(condition)
    )
    tryInvokeRestart("muffleWarning")
    tryInvokeRestart("muffleMessage")
  }
  set.seed(1)
  output <- utils::capture.output(
    result <- tryCatch(
      withCallingHandlers(withVisible(eval(code, frame)), warning = keep, message = keep),
      error = keep
    )
  )
  list(result = result, conditions = conditions, output = output, draw = runif(1))
}

# Each expression must do under with_gpu() what it does without. With `on_device` it must launch a
# kernel, and with `stays` no more than its result may be downloaded.
expect_same_in_scope <- function(code, data = list(), on_device = TRUE, stays = FALSE,
                                 min_size = 50, tolerance = 1e-10) {
  withr::local_options(cuarray.min_size = min_size)
  for (each in as.expression(code)) {
    label <- strtrim(deparse1(each), 120L)
    expected <- observed(each, data)
    before <- gpu_stats()
    events <- gpu_profile(actual <- observed(call("with_gpu", each), data))
    expect_equal(actual, expected, tolerance = tolerance, label = label, ignore_function_env = TRUE,
                 ignore_formula_env = TRUE)
    if (on_device) {
      expect_gt(gpu_stats()$launches, before$launches, label = paste("launches of", label))
    }
    if (stays) {
      early <- events$event == "download" & events$fun != "with_gpu" & events$bytes >= 8 * min_size
      expect_identical(events$fun[early], character(), label = paste("downloads of", label))
    }
  }
}

scope_data <- function() {
  set.seed(17)
  x <- matrix(rnorm(60 * 4), 60, dimnames = list(NULL, letters[1:4]))
  list(x = x, v = rnorm(60), w = runif(60), k = rbinom(60, 1, 0.4), frame = as.data.frame(x))
}
