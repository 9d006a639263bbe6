#' A least-squares fit for each group
#'
#' Fits `y` on `x` within each group, as `lm.fit()` would, by a QR decomposition. The groups may
#' differ in size, and their rows need not be together. No intercept is added.
#'
#' @param x A real matrix or data frame, with a row for each observation. A vector is one column.
#' @param y A real vector.
#' @param group A factor or vector, on the host or the device. Rows where it is NA are left out.
#' @param tol As for [lm.fit()]. For floats the default is `1e-5`.
#' @param on_error `"stop"`, or `"na"` for NA in the groups that fail; see [batch_status()]. A group
#'   fails if it has aliased columns, fewer rows than columns, or a value that is not finite.
#' @return A list of `gpuArray` objects. `coefficients` and `std_errors` have a named row for each
#'   level of `factor(group)`, and `sigma` is each group's residual standard deviation. That and the
#'   standard errors are `NaN` for a group with as many rows as columns.
#' @examples
#' with(ChickWeight, batch_lm(cbind(start = 1, growth = Time), weight, Diet))
#' @export
batch_lm <- function(x, y, group, tol = 1e-07, on_error = "stop") {
  x <- as_column_matrix(as_gpu(x))
  y <- as_gpu(numeric_data(y, "y"))
  group <- buffer_as_array(group)
  if (!is.atomic(group) || is.complex(group) || is.raw(group)) {
    stop_cuarray("argument", "'group' must be a factor or a vector, not ", describe_value(group))
  }
  if (is.complex(x) || is.complex(y)) {
    stop_cuarray("argument", "'x' and 'y' must be real")
  }
  if (length(y) != nrow(x) || length(group) != nrow(x)) {
    stop_cuarray(
      "shape", "'y' and 'group' must have an element for each of the ", nrow(x),
      " rows of 'x', not ", length(y), " and ", length(group)
    )
  }
  groups <- grouped_rows(group)
  count <- length(groups$labels)
  table <- function(values, columns) {
    extents <- c(length(groups$rows), columns)
    skipped <- (iota(columns) - 1) * nrow(x)
    sorted <- gather(values, broadcast(groups$rows, extents, 1L) + broadcast(skipped, extents, 2L))
    new_table(sorted, count, groups$sizes, columns, extents[[1L]], groups$starts)
  }
  design <- table(x, ncol(x))
  response <- table(y, 1L)
  each <- list(rows = ncol(x))
  options <- batch_options(tol = rank_tolerance(tol, design, response, missing(tol)))
  stops <- stops_on_error(on_error)
  fit <- run_batch("Regression", design, response, list(each, each, list()), "na", options)
  status <- attr(fit[[3L]], "status")
  if (stops && !is.null(status)) {
    stop_for_slices(status, function(failed) paste("group", toString(groups$labels[failed], 200L)))
  }
  labels <- list(groups$labels, colnames(x) %or% sprintf("x%d", seq_len(ncol(x))))
  by_group <- function(part) reshaped(t(part), list(dim = rev(dim(part)), dimnames = labels))
  list(
    coefficients = by_group(fit[[1L]]), std_errors = by_group(fit[[2L]]),
    sigma = reshaped(fit[[3L]], list(names = groups$labels, status = status))
  )
}

# The rows in the order of their groups, and each group's label, size and 0-based start.
grouped_rows <- function(group) {
  levels <- NULL
  if (!is_operand(group)) {
    group <- as.factor(group)
    levels <- levels(group)
    group <- unclass(group)
  }
  keys <- reshaped(as_gpu(group))
  rows <- order(keys, na.last = NA)
  keys <- gather(keys, rows)
  count <- length(keys)
  starts <- if (count > 0L) c(reshaped(0L), which(keys[-1L] != keys[-count])) else rows
  present <- positions_on_host(gather(keys, starts + 1L))
  labels <- if (is.null(levels)) as.character(present) else levels[present]
  # As in factor(), numbers that differ only by rounding print alike, and are one group.
  if (is.double(present) && anyDuplicated(labels) > 0L) {
    starts <- starts[!duplicated(labels), drop = FALSE]
    labels <- unique(labels)
  }
  list(rows = rows, starts = starts, sizes = diff(c(starts, count)), labels = labels)
}
