# sum(), mean() and their kin on all the values of arrays, sparse matrices and blocks.

reduce_all <- function(x, name, na.rm = FALSE) .Call(C_reduce_to_number, x, name, na.rm)

device_summary <- function(..., na.rm = FALSE) {
  values <- list(...)
  if (any(vapply(values, is_recorded, NA)) && all_operands(values) && is.null(values$finite)) {
    values <- do.call(c, lapply(unname(values), reshaped))
    return(recorded_summary(.Generic, values, check_flag(na.rm, "na.rm")))
  }
  summarise_all(.Generic, values, check_flag(na.rm, "na.rm"))
}

# Each device object is reduced to a plain value or two, and base R combines those with the rest.
summarise_all <- function(name, values, na.rm) {
  if (!all_operands(values)) {
    values <- read_together(values, name, function(x) read_operand(x, borrow_buffer))
  }
  alone <- length(values) == 1L && is_operand(values[[1L]])
  if (name %in% c("sum", "prod")) {
    require_exact_totals(name, c(values, na.rm = na.rm))
    if (alone) {
      return(summarise(values[[1L]], name, na.rm))
    }
  } else if (alone && !is.complex(values[[1L]])) {
    return(eval(call(name, reduce_typed(values[[1L]], name, na.rm), na.rm = na.rm), baseenv()))
  }
  on_device <- vapply(values, function(x) is_numeric_gpu(x) || is_sparse(x) || is_blocks(x), NA)
  others <- Filter(Negate(is.null), values[!on_device])
  if (name %in% c("min", "max", "range") && !all_operands(others)) {
    return(call_with(checked_on_host, c(name, values, na.rm = na.rm)))
  }
  finite <- name == "range" && check_flag(values[["finite"]] %or% FALSE, "finite")
  reduced <- values
  reduced[on_device] <- lapply(values[on_device], summarise, name, na.rm, finite)
  reduced[!on_device] <- lapply(values[!on_device], to_host, name)
  if (name %in% c("sum", "prod") && na.rm) {
    # A NaN that an array's own arithmetic made must not be removed.
    reduced[!on_device] <- lapply(reduced[!on_device], function(x) {
      with_error_class("argument", get(name, baseenv())(x, na.rm = TRUE))
    })
    na.rm <- FALSE
  }
  with_error_class("argument", call_with(get(name, baseenv()), c(reduced, na.rm = na.rm)))
}

# On the tape a summary stays an array, which the short path sees to.
recorded_summary <- function(name, x, na.rm) {
  if (name == "range") {
    return(c(reshaped(recorded_summary("min", x, na.rm)), recorded_summary("max", x, na.rm)))
  }
  .Call(C_quick_summary, name, list(x), na.rm) %or% checked_on_host(name, x, na.rm = na.rm)
}

# The blocks' own results are joined at the end, in base R's extended precision.
summarise <- function(x, name, na.rm, finite = FALSE) {
  parts <- fold_blocks("summary_part", "c", x, name, na.rm, finite)
  values <- parts$values
  if (name == "sum") {
    return(if (all(parts$integral)) integer_if_fits(sum(values)) else sum(values))
  }
  if (name != "prod") {
    return(values)
  }
  # One block's product may leave the range of doubles where the whole does not.
  in_range <- is.complex(values) || all(is.finite(values) & abs(values) >= .Machine$double.xmin)
  if (in_range || !is_blocks(x)) {
    return(prod(values))
  }
  parts <- fold_blocks("log_product_part", "c", x, na.rm)
  (-1)^sum(parts$negatives) * 2^sum(parts$logs)
}

log_product_part <- function(x, na.rm) {
  list(negatives = sum(x < 0, na.rm = TRUE) %% 2, logs = sum(log2(magnitudes(x)), na.rm = na.rm))
}

summary_part <- function(x, name, na.rm, finite) {
  stored <- stored_values(x)
  # One zero stands for all those that a sparse matrix does not store.
  zero <- if (length(stored) < length(x)) vector(typeof(stored), 1L)
  if (name == "prod" && !is.null(zero)) {
    # It comes first, or a product that overflows would make NaN of it.
    return(list(values = reduce_all(c(as_gpu(zero), stored), name, na.rm)))
  }
  kept <- if (finite) where(is.finite(stored), stored, NA) else stored
  list(values = c(reduce_typed(kept, name, na.rm || finite), zero), integral = is_integral(stored))
}

# Values from which base R's function gives what it would for x itself.
reduce_typed <- function(x, name, na.rm) {
  switch(
    name,
    sum = ,
    prod = reduce_all(x, name, na.rm),
    range = c(reduce_typed(x, "min", na.rm), reduce_typed(x, "max", na.rm)),
    min = ,
    max = {
      extreme <- reduce_all(x, name, na.rm)
      no_values <- identical(extreme, if (name == "min") Inf else -Inf) && all(is.na(x))
      as.vector(extreme[!no_values], if (is_integral(x)) "integer" else "double")
    },
    # The value keeps x's type, so that base R warns of the coercion as it would for x.
    as.vector(reduce_all(cast(x, "logical", NULL), name, na.rm), typeof(x))[length(x) > 0L]
  )
}

array_mean <- function(x, trim = 0, na.rm = FALSE, ...) {
  if (is_operand(x) && is.numeric(trim) && isTRUE(trim == 0)) {
    reduce_all(x, "mean", isTRUE(na.rm))
  } else if (is_sortable(x) && is.numeric(trim) && isTRUE(trim > 0)) {
    trimmed_mean(x, as_host(trim), isTRUE(na.rm))
  } else {
    checked_on_host("mean", x, trim = trim, na.rm = na.rm, ...)
  }
}

# For a sparse matrix or blocks.
sliced_mean <- function(x, trim = 0, na.rm = FALSE, ...) {
  if (isTRUE(trim == 0)) {
    reduce_slices(x, "mean", "all", isTRUE(na.rm))$values[[1L]]
  } else if (is_sparse(x)) {
    mean(as_dense(x), trim, na.rm)
  } else {
    refuse_blocks("a trimmed mean")
  }
}

array_which_extreme <- function(x) {
  name <- .Generic
  if (!is_operand(x) || is.complex(x)) {
    return(checked_on_host(name, x))
  }
  position <- reduce_all(x, name)
  if (position == 0) {
    return(integer())
  }
  position <- integer_if_fits(position)
  names(position) <- names(x)[position]
  position
}
