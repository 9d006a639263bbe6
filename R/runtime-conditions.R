stop_cuarray <- function(kind, ...) {
  classes <- c(paste0("cuarray_", kind, "_error"), "cuarray_error")
  stop(errorCondition(paste0(...), class = classes))
}

# Evaluates base R code, and gives its errors a class.
with_error_class <- function(kind, code) {
  withCallingHandlers(code, error = function(error) {
    if (!inherits(error, "cuarray_error")) {
      stop_cuarray(kind, conditionMessage(error))
    }
  })
}

# The error of setTimeLimit() has no class of its own.
is_time_limit <- function(condition) {
  limits <- gettext(c("reached elapsed time limit", "reached CPU time limit"), domain = "R")
  conditionMessage(condition) %in% limits
}

describe_value <- function(x) {
  if (is.object(x) && !is_array(x)) {
    return(paste0("an object of class \"", class(x)[[1L]], "\""))
  }
  if (is.atomic(x) && !is.object(x) && length(x) <= 6L) {
    return(deparse1(as.vector(x)))
  }
  paste0("an object of type \"", typeof(x), "\" and length ", length(x))
}

describe_shape <- function(x) {
  if (is.null(dim(x))) {
    paste("length", describe_count(length(x)))
  } else {
    paste(dim(x), collapse = " x ")
  }
}

describe_count <- function(count) format(count, scientific = FALSE, trim = TRUE)
