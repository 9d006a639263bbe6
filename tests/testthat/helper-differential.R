# The differential suite runs one expression on plain data and on as_gpu() data.

# Warnings that depend on values, which cuarray does not give.
value_warnings <- paste(
  "NaNs produced", "NAs produced", "integer overflow", "standard deviation is zero", "out of range",
  "loss of accuracy", "precision may not", "full precision", "NAs introduced", sep = "|"
)

outcome <- function(code, scope) {
  warnings <- character()
  value <- withCallingHandlers(
    tryCatch(eval(code, scope), error = identity),
    warning = function(warning) {
      warnings <<- c(warnings, conditionMessage(warning))
      invokeRestart("muffleWarning")
    }
  )
  list(value = value, warned = any(!grepl(value_warnings, warnings)), warnings = warnings)
}

# How two numeric vectors differ, or NULL. The tolerance is relative to each element, or to 1 for
# smaller ones if `absolute`. R itself leaves open which of NA and NaN a mix of them gives.
value_difference <- function(actual, expected, tolerance, absolute, nan_is_na) {
  if (is.complex(expected)) {
    size <- Mod(expected)
    same <- (is.na(actual) & is.na(expected)) | actual == expected
  } else {
    size <- abs(expected)
    same <- (is.na(actual) & is.na(expected) & (nan_is_na | is.nan(actual) == is.nan(expected))) |
      actual == expected
  }
  close <- is.finite(size) &
    abs(as.vector(actual) + 0 - expected) <= tolerance * base::pmax(size, absolute)
  wrong <- which(!(same %in% TRUE | close %in% TRUE))
  if (length(wrong) > 0L) {
    shown <- function(x) toString(format(x[head(wrong, 4L)], digits = 17L))
    sprintf(
      "%d values differ, at %s: %s, not %s", length(wrong), toString(head(wrong, 4L)),
      shown(actual), shown(expected)
    )
  }
}

difference <- function(actual, expected, tolerance = 0, absolute = FALSE, nan_is_na = FALSE) {
  if (typeof(actual) != typeof(expected) || length(actual) != length(expected)) {
    return(sprintf(
      "%s of length %.0f, not %s of length %.0f", typeof(actual), length(actual), typeof(expected),
      length(expected)
    ))
  }
  if (is.function(expected) || is.language(expected)) {
    return(if (!identical(actual, expected)) paste(deparse1(actual), "and not", deparse1(expected)))
  }
  recurse <- function(a, b) unlist(Map(difference, a, b, tolerance, absolute, nan_is_na))[1L]
  sorted <- function(x) attributes(x)[sort(as.character(names(attributes(x))))]
  if (
    !identical(names(sorted(actual)), names(sorted(expected))) ||
      !is.null(recurse(sorted(actual), sorted(expected)))
  ) {
    return(paste(
      "attributes", deparse1(attributes(actual)), "and not", deparse1(attributes(expected))
    ))
  }
  if (is.list(expected)) {
    recurse(unclass(actual), unclass(expected))
  } else if (is.double(expected) || is.complex(expected)) {
    value_difference(
      as.vector(unclass(actual)), as.vector(unclass(expected)), tolerance, absolute, nan_is_na
    )
  } else if (!identical(as.vector(unclass(actual)), as.vector(unclass(expected)))) {
    paste(deparse1(head(actual, 20L)), "and not", deparse1(head(expected, 20L)))
  }
}

# What is wrong with cuarray's outcome for `code`, or NULL. The elements of `data` that `moved`
# names go to the device.
disagreement <- function(
  code,
  data,
  moved = names(data),
  on_device = TRUE,
  ...,
  scope = parent.frame()
) {
  device_data <- data
  device_data[moved] <- lapply(data[moved], as_gpu)
  expected <- outcome(code, list2env(data, parent = scope))
  downloads <- gpu_stats()$downloads
  actual <- outcome(code, list2env(device_data, parent = scope))
  downloads <- gpu_stats()$downloads - downloads
  if (inherits(expected$value, "error")) {
    if (!inherits(actual$value, if (on_device) "cuarray_error" else "error")) {
      paste("no classed error, where base R says:", conditionMessage(expected$value))
    }
  } else if (inherits(actual$value, "error")) {
    paste("error:", conditionMessage(actual$value))
  } else if (on_device && downloads > 0) {
    "it downloaded"
  } else if (actual$warned != expected$warned) {
    paste("warnings", deparse1(actual$warnings), "and not", deparse1(expected$warnings))
  } else {
    difference(as_host(actual$value), expected$value, ...)
  }
}

# `code` is one expression, or a list of them.
expect_like_base <- function(code, data, ..., scope = parent.frame()) {
  for (each in if (is.language(code) && !is.expression(code)) list(code) else code) {
    problem <- disagreement(each, data, ..., scope = scope)
    used <- if (!is.null(problem)) data[intersect(names(data), all.names(each))]
    shown <- vapply(used, function(x) paste(deparse(x, nlines = 3L), collapse = ""), "")
    testthat::expect(
      is.null(problem),
      c(paste0("`", deparse1(each), "`: ", problem), paste(names(shown), "=", shown))
    )
  }
}

# The change in one of gpu_stats()'s totals.
counted <- function(total, code) {
  before <- gpu_stats()[[total]]
  force(code)
  gpu_stats()[[total]] - before
}

# How many kernels of a new structure the code runs. A GPU may come to compile each of those.
new_kernels <- function(code) {
  before <- .Call(cuarray:::C_new_structures)
  force(code)
  .Call(cuarray:::C_new_structures) - before
}
