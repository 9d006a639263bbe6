# f's value and derivatives are R's and numDeriv's, when recorded and when replayed elsewhere.
expect_gradient <- function(f, at, ..., second = TRUE, tolerance = 1e-6,
                            label = deparse1(body(f))) {
  testthat::skip_if_not_installed("numDeriv")
  shaped <- function(x) `attributes<-`(x, attributes(at))
  plain <- function(x) as.vector(f(shaped(x), ...))
  differentiated <- gpu_gradient(f)
  for (point in list(at, at * (1 + 0.01 * sin(seq_along(at))))) {
    found <- differentiated(point, ...)
    testthat::expect_equal(found$value, plain(point), tolerance = 1e-10, label = label)
    slopes <- numDeriv::grad(plain, as.vector(point))
    testthat::expect_equal(found$gradient, shaped(slopes), tolerance = tolerance, label = label)
  }
  if (second) {
    slope <- function(x) as.vector(differentiated(shaped(x), ...)$gradient)
    expected <- numDeriv::jacobian(slope, as.vector(at))
    found <- unname(gpu_hessian(f)(at, ...)$hessian)
    testthat::expect_lt(
      max(abs(found - expected)), tolerance * max(abs(expected), 1), label = label
    )
  }
}

# Each piece of code is a function of x, whose elements get uneven weights.
expect_gradients <- function(codes, at, ..., scope = parent.frame()) {
  for (code in codes) {
    f <- eval(bquote(function(x) {
      result <- .(code)
      sum(sin(result) * sqrt(seq_along(result)))
    }), scope)
    expect_gradient(f, at, ..., label = deparse1(code))
  }
}

# How many times R ran a function for the tape.
recordings <- function(code, name = "call_followed") {
  count <- 0L
  home <- asNamespace("cuarray")
  suppressMessages(
    trace(name, function() count <<- count + 1L, print = FALSE, where = home)
  )
  on.exit(suppressMessages(untrace(name, where = home)))
  force(code)
  count
}

# Why a profile says that R did some work, or nothing.
host_reasons <- function(code) {
  events <- gpu_profile(code)
  events$reason[events$event == "host"]
}

# apply() gives base R's result, and on the device.
expect_mapped <- function(f, x, margin = 1L, ..., tolerance = 1e-10, label = deparse1(body(f))) {
  found <- apply(as_gpu(x), margin, f, ...)
  why <- if (!is_gpu(found)) host_reasons(apply(as_gpu(x), margin, f, ...))
  testthat::expect_true(is_gpu(found), label = paste(label, "is mapped:", why))
  expected <- base::apply(x, margin, f, ...)
  testthat::expect_equal(as_host(found), expected, tolerance = tolerance, label = label)
  testthat::expect_identical(typeof(found), typeof(expected), label = label)
}

# How many rounds of loops the engine did by itself while recording.
rounds_rolled <- function(code) {
  count <- 0
  own <- cuarray:::rolled_rounds
  counting <- function(...) {
    done <- own(...)
    count <<- count + done
    done
  }
  utils::assignInNamespace("rolled_rounds", counting, "cuarray")
  on.exit(utils::assignInNamespace("rolled_rounds", own, "cuarray"))
  force(code)
  count
}
