# NIST's Statistical Reference Datasets. Each file has a description, then a heading and the data.

reference_set <- function(name) {
  lines <- readLines(reference_file("data", "strd", paste0(name, ".dat")))
  description <- seq_len(max(grep("^Data:|^-+ *$", lines)))
  certified <- function(pattern, column) {
    fields <- strsplit(
      trimws(sub(pattern, "", grep(pattern, lines[description], value = TRUE))), " +"
    )
    as.numeric(vapply(Filter(length, fields), `[[`, "", column))
  }
  list(data = as.matrix(read.table(text = lines[-description])), certified = certified)
}

# The certified values have 15 digits.
correct_digits <- function(values, certified) {
  error <- abs(as_host(values) - certified) / ifelse(certified == 0, 1, abs(certified))
  min(-log10(error), 15)
}

expect_as_accurate <- function(f, data, certified, label) {
  expect_identical(counted("downloads", actual <- do.call(f, lapply(data, as_gpu))), 0)
  expect_gte(
    correct_digits(actual, certified), correct_digits(do.call(f, data), certified) - 1, label
  )
}

test_that("mean() and sd() lose at most one digit against base R", {
  for (name in c(
    "Lew", "Lottery", "Mavro", "Michelso", "NumAcc1", "NumAcc2", "NumAcc3", "NumAcc4", "PiDigits"
  )) {
    set <- reference_set(name)
    expect_equal(length(set$data), set$certified("^Number of Observations:", 1L))
    expect_as_accurate(mean, list(c(set$data)), set$certified("^Sample Mean.*ybar:", 1L), name)
    expect_as_accurate(sd, list(c(set$data)), set$certified("^Sample Standard.* s:", 1L), name)
    expect_like_base(expression(mean(x), sd(x)), list(x = c(set$data)), tolerance = 1e-14)
  }
})

test_that("lm.fit() loses at most one digit against base R", {
  powers <- list(
    Norris = 0:1, Pontius = 0:2, NoInt1 = 1, NoInt2 = 1, Filip = 0:10, Longley = NULL,
    Wampler1 = 0:5, Wampler2 = 0:5, Wampler3 = 0:5, Wampler4 = 0:5, Wampler5 = 0:5
  )
  # With its default tolerance, base R takes Filip's last column to be aliased.
  fit <- function(x, y) lm.fit(x, y, tol = 1e-10)
  deviation <- function(x, y) sqrt(sum(fit(x, y)$residuals^2) / (nrow(x) - ncol(x)))
  for (name in names(powers)) {
    set <- reference_set(name)
    x <- if (name == "Longley") {
      cbind(1, set$data[, -1L])
    } else {
      outer(set$data[, 2L], powers[[name]], "^")
    }
    data <- list(x = x, y = set$data[, 1L])
    estimates <- set$certified("^ +B[0-9]+ ", 1L)
    expect_length(estimates, ncol(x))
    expect_as_accurate(function(x, y) fit(x, y)$coefficients, data, estimates, name)
    expect_as_accurate(deviation, data, set$certified("^ {1,9}Standard Deviation", 1L), name)
    expect_like_base(quote(is.na(lm.fit(x, y)$coefficients)), data)
    # Repeating the rows keeps the solution, and makes the problem tall enough for the fast method.
    rows <- rep(seq_len(nrow(x)), 700L)
    tall <- list(x = x[rows, , drop = FALSE], y = data$y[rows])
    expect_as_accurate(function(x, y) fit(x, y)$coefficients, tall, estimates, name)
  }
})
