# Reduces each column of a real matrix.
reduce_columns <- function(x, name, na.rm = FALSE) .Call(C_reduce_margin, x, name, 2L, na.rm)

# The dimensions that `margin` names or numbers, or NULL unless they are distinct and there.
margin_numbers <- function(margin, extents, labels) {
  kept <- if (is.character(margin)) match(margin, names(labels)) else margin
  valid <- is.numeric(kept) && length(kept) > 0L && all(kept %in% seq_along(extents))
  if (valid && anyDuplicated(kept) == 0L) kept
}

# Reduces over the first `dims` dimensions (`by_column`), or over the others.
reduce_margin <- function(generic, name, by_column, x, na.rm, dims) {
  if (!is_operand(x)) {
    return(checked_on_host(generic, x, na.rm, dims))
  }
  extents <- dim(x)
  if (length(extents) < 2L) {
    stop_cuarray(
      "shape", "'x' must be an array of at least two dimensions, not of ", describe_shape(x)
    )
  }
  if (!is.numeric(dims) || !isTRUE(dims >= 1L) || dims > length(extents) - 1L) {
    stop_cuarray("argument", "invalid 'dims': ", describe_value(dims))
  }
  na.rm <- check_flag(na.rm, "na.rm")
  leading <- seq_len(dims)
  kept <- if (by_column) -leading else leading
  sizes <- c(prod(extents[leading]), prod(extents[-leading]))
  attributes <- if (length(extents[kept]) > 1L) {
    list(dim = extents[kept], dimnames = labels_or_null(dimnames(x)[kept]))
  } else {
    list(names = bare_labels(dimnames(x)[kept][[1L]]))
  }
  reduce <- function(x) {
    .Call(C_reduce_middle, x, name, na.rm, if (by_column) c(1, sizes) else c(sizes, 1), attributes)
  }
  if (is.complex(x) && sums_parts_apart()) reduce(Re(x)) + 1i * reduce(Im(x)) else reduce(x)
}

# R 4.5 and earlier treat the two parts of complex numbers apart, which shows when NAs are removed.
sums_parts_apart <- function() {
  base::colSums(base::matrix(complex(real = NA, imaginary = 1)), na.rm = TRUE) != 0
}

# So many equal doubles add up exactly in R's long doubles.
most_exact_terms <- 2048

margin_reducers <- c(colSums = "sum", colMeans = "mean", rowSums = "sum", rowMeans = "mean")

array_margin <- function(x, na.rm = FALSE, dims = 1, ...) {
  name <- if (endsWith(.Generic, "Means")) "serial mean" else "sum"
  reduce_margin(.Generic, name, startsWith(.Generic, "col"), x, na.rm, dims)
}

sparse_margin <- function(x, na.rm = FALSE, dims = 1, ...) {
  if (!isTRUE(dims == 1)) {
    stop_cuarray("argument", "invalid 'dims': ", describe_value(dims))
  }
  margin <- 1L + startsWith(.Generic, "col")
  over <- c("rows", "columns")[[margin]]
  found <- reduce_slices(x, margin_reducers[[.Generic]], over, check_flag(na.rm, "na.rm"))
  cast_like(found$values, x, list(names = x@Dimnames[[margin]]))
}

blocks_margin <- function(x, na.rm = FALSE, dims = 1, ...) {
  # The prototype shows any fault in the arguments.
  get(.Generic, topenv())(block_prototype(x), na.rm, dims)
  na.rm <- check_flag(na.rm, "na.rm")
  if (startsWith(.Generic, "row")) {
    return(map_blocks(.Generic, x, na.rm))
  }
  name <- margin_reducers[[.Generic]]
  parts <- fold_blocks("margin_part", "merge_slices", x, name, na.rm)
  values <- parts$totals$values
  # R's rounding of a long constant column depends on its whole length.
  if (!is.null(parts$least)) {
    least <- parts$least$values
    counts <- column_keys(zero_unless(parts$totals$counts, least == parts$most$values & least != 0))
    for (j in which(counts > most_exact_terms)) {
      values[j] <- reduce_all(recycle(least[[j]], counts[[j]]), paste("serial", name))
    }
  }
  cast_like(values, x, column_labels(x))
}

margin_part <- function(x, name, na.rm) {
  part <- function(name, counted) slices_part(x, name, "columns", na.rm, counted)[[1L]]
  is_dense_real <- is.double(x) && !is_sparse(x)
  extremes <- if (is_dense_real) list(least = part("min", FALSE), most = part("max", FALSE))
  c(list(totals = part(name, TRUE)), extremes)
}

# The attributes of a value for each column.
column_labels <- function(x) list(names = bare_labels(colnames(prototype_of(x))))
