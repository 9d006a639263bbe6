# Running sums, products and extremes, and differences.

cumulative_functions <- c("cumsum", "cumprod", "cummax", "cummin")

array_cumulative <- function(x) {
  if (is_operand(x)) cumulate(.Generic, x) else checked_on_host(.Generic, x)
}

# Starts afresh after every `period` elements.
cumulate <- function(name, x, period = length(x), attributes = list(names = names(x))) {
  if (is.complex(x) && name %in% c("cummax", "cummin") && length(x) > 0L) {
    stop_cuarray("argument", "'", name, "' not defined for complex numbers")
  }
  .Call(C_scan_values, x, name, period, attributes)
}

array_diff <- function(x, lag = 1L, differences = 1L, ...) {
  lag <- as_host(lag)
  differences <- as_host(differences)
  if (!is_operand(x) || !is_count(lag) || !is_count(differences)) {
    return(checked_on_host("diff", x, lag = lag, differences = differences))
  }
  by_rows <- is.matrix(x)
  if (lag * as.double(differences) >= (if (by_rows) nrow(x) else length(x))) {
    none <- if (by_rows) x[0L, , drop = FALSE] else x[0L]
    return(empty_result(function(x) diff(x, lag, differences), none))
  }
  for (pass in seq_len(differences)) {
    size <- if (by_rows) nrow(x) else length(x)
    later <- (lag + 1):size
    earlier <- seq_len(size - lag)
    x <- if (by_rows) {
      x[later, , drop = FALSE] - x[earlier, , drop = FALSE]
    } else {
      subset_any(x, list(later), TRUE) - subset_any(x, list(earlier), TRUE)
    }
  }
  x
}
