reduce_whole <- function(x, name, na.rm = FALSE) .Call(C_reduce_whole, x, name, na.rm)

array_summary <- function(..., na.rm = FALSE) {
  quick <- if (.Generic == "sum") .Call(C_quick_sum, list(...), na.rm)
  if (is.null(quick)) summarise_all(.Generic, list(...), check_flag(na.rm, "na.rm")) else quick
}

# Each array is reduced to a plain value or two, and base R combines those with the rest.
summarise_all <- function(name, values, na.rm) {
  if (!all_operands(values)) {
    values <- read_together(values, name, function(x) read_operand(x, borrowed))
  }
  if (name %in% c("sum", "prod")) {
    require_exact_totals(name, c(values, na.rm = na.rm))
    if (length(values) == 1L && is_operand(values[[1L]])) {
      return(summarise(values[[1L]], name, na.rm))
    }
  }
  if (name %in% c("min", "max", "range") && !all_operands(Filter(Negate(is.null), values))) {
    return(call_with(checked_on_host, c(name, values, na.rm = na.rm)))
  }
  finite <- name == "range" && check_flag(values[["finite"]] %or% FALSE, "finite")
  reduced <- lapply(values, function(x) {
    if (!is_numeric_gpu(x)) {
      return(to_host(x, name))
    }
    if (finite) {
      summarise(.Call(C_choose, is.finite(x), x, NA, NULL), name, TRUE)
    } else {
      summarise(x, name, na.rm)
    }
  })
  if (name %in% c("sum", "prod") && na.rm) {
    # A NaN that an array's own arithmetic made must not be removed.
    plain <- !vapply(values, is_numeric_gpu, NA)
    reduced[plain] <- lapply(reduced[plain], function(x) {
      with_class("argument", get(name, baseenv())(x, na.rm = TRUE))
    })
    na.rm <- FALSE
  }
  with_class("argument", call_with(get(name, baseenv()), c(reduced, na.rm = na.rm)))
}

summarise <- function(x, name, na.rm) {
  integral <- is.integer(x) || is.logical(x)
  switch(
    name,
    sum = {
      total <- reduce_whole(x, "sum", na.rm)
      if (integral && !isTRUE(abs(total) > .Machine$integer.max)) as.integer(total) else total
    },
    prod = reduce_whole(x, "prod", na.rm),
    range = c(summarise(x, "min", na.rm), summarise(x, "max", na.rm)),
    min = ,
    max = {
      extreme <- reduce_whole(x, name, na.rm)
      no_values <- identical(extreme, if (name == "min") Inf else -Inf) && all(is.na(x))
      as.vector(extreme[!no_values], if (integral) "integer" else "double")
    },
    # The value keeps x's type, so that base R warns of the coercion as it would for x.
    as.vector(reduce_whole(cast(x, "logical", NULL), name, na.rm), typeof(x))[length(x) > 0L]
  )
}

array_mean <- function(x, trim = 0, na.rm = FALSE, ...) {
  if (is_operand(x) && is.numeric(trim) && isTRUE(trim == 0)) {
    reduce_whole(x, "mean", isTRUE(na.rm))
  } else if (is_sortable(x) && is.numeric(trim) && isTRUE(trim > 0)) {
    trimmed_mean(x, as_host(trim), isTRUE(na.rm))
  } else {
    checked_on_host("mean", x, trim = trim, na.rm = na.rm, ...)
  }
}

which_extreme <- function(x) {
  name <- .Generic
  if (!is_operand(x) || is.complex(x)) {
    return(checked_on_host(name, x))
  }
  position <- reduce_whole(x, name)
  if (position == 0) {
    return(integer())
  }
  position <- as_whole(position)
  names(position) <- names(x)[position]
  position
}
