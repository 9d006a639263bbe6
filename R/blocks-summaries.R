# Whole reductions of blocks, and the means and norms that other statistics start from.

blocks_summary <- function(..., na.rm = FALSE) {
  name <- .Generic
  na.rm <- check_flag(na.rm, "na.rm")
  values <- list(...)
  finite <- name == "range" && check_flag(values[["finite"]] %or% FALSE, "finite")
  blocked <- vapply(values, is_blocks, NA)
  reduced <- lapply(values[blocked], summarise_blocks, name, na.rm, finite)
  if (name %in% c("sum", "prod")) {
    # A NaN that the arithmetic made must not be removed.
    return(call_with(
      get(name, baseenv()),
      c(reduced, if (!all(blocked)) summarise_all(name, values[!blocked], na.rm))
    ))
  }
  summarise_all(name, c(unname(reduced), values[!blocked]), na.rm)
}

# The blocks' own results are joined at the end, in base R's extended precision.
summarise_blocks <- function(x, name, na.rm, finite) {
  parts <- fold_blocks("summary_part", "c", x, name, na.rm, finite)
  values <- parts$values
  if (name == "sum") {
    total <- sum(values + 0)
    if (all(parts$whole)) as_whole(total) else total
  } else if (name == "prod") {
    # One block's product may leave the range of doubles where the whole does not.
    in_range <- all(is.finite(values) & abs(values) >= .Machine$double.xmin)
    if (in_range || is.complex(values)) {
      prod(values)
    } else {
      (-1)^sum(parts$negatives) * 2^sum(parts$logs)
    }
  } else {
    values
  }
}

summary_part <- function(x, name, na.rm, finite) {
  values <- summarise(if (finite) chosen(is.finite(x), x, NA) else x, name, na.rm || finite)
  if (name != "prod" || is.complex(x)) {
    return(list(values = values, whole = has_whole_type(x)))
  }
  list(
    values = values, negatives = sum(x < 0, na.rm = TRUE) %% 2,
    logs = sum(log2(abs(in_double_precision(x))), na.rm = na.rm)
  )
}

blocks_mean <- function(x, trim = 0, na.rm = FALSE, ...) {
  if (!isTRUE(trim == 0)) {
    refuse_blocks("a trimmed mean")
  }
  block_means(x, isTRUE(na.rm), whole = TRUE)[[1L]]
}

# A block with no labels. If `whole`, all its values are one column.
block_variables <- function(x, whole = FALSE) as_variables(if (whole) reshaped(x) else x)

present_counts <- function(x, na.rm) if (na.rm) colSums(!is.na(x)) else as.double(nrow(x))

block_means <- function(x, na.rm, whole = FALSE) {
  fold_blocks("means_part", "pooled_means", x, na.rm, whole)[[1L]]$means
}

means_part <- function(x, na.rm, whole) {
  x <- in_double_precision(block_variables(x, whole))
  counts <- present_counts(x, na.rm) + gpu_array(0, ncol(x))
  list(list(means = computing(colMeans(x, na.rm)), counts = computing(counts)))
}

# A constant column keeps its exact value, and no sum can overflow.
pooled_means <- function(a, b) {
  counts <- a$counts + b$counts
  share <- b$counts / counts
  gap <- b$means - a$means
  means <- chosen(is.finite(gap), a$means + gap * share, a$means * (1 - share) + b$means * share)
  means <- chosen(a$counts == 0, b$means, chosen(b$counts == 0, a$means, means))
  list(means = computing(means), counts = computing(counts))
}

# Each column's Euclidean norm about `centres`, and how many values it has.
block_norms <- function(x, na.rm, centres = 0, whole = FALSE) {
  fold_blocks("norms_part", c("joined_norms", "+"), x, na.rm, centres, whole)
}

norms_part <- function(x, na.rm, centres, whole) {
  x <- in_double_precision(block_variables(x, whole))
  x <- x - spread(centres, dim(x), 2L)
  list(
    norms = reduce_columns(if (is.complex(x)) Mod(x) else x, "norm", na.rm),
    counts = present_counts(x, na.rm)
  )
}

joined_norms <- function(a, b) reduce_columns(rbind(a, b, deparse.level = 0), "norm")

block_deviations <- function(x, na.rm, whole = FALSE) {
  require_real_blocks(x)
  means <- block_means(x, na.rm, whole)
  found <- block_norms(x, na.rm, means, whole)
  deviations <- found$norms / sqrt(pmax(found$counts - 1, 1)) + (means - means)
  chosen(gpu_array(0, length(means)) + found$counts < 2, NA, deviations)
}

require_real_blocks <- function(...) {
  for (x in Filter(is_blocks, list(...))) {
    if (x@plan$like$type %in% c("complex", "cfloat")) {
      stop_cuarray("argument", "this function takes only real values in a gpuBlocks")
    }
  }
}

blocks_sd <- function(x, na.rm = FALSE) {
  block_deviations(x, check_flag(na.rm, "na.rm"), whole = TRUE)[[1L]]
}

blocks_norm <- function(x, type = "O", ...) {
  require_real_blocks(x)
  with_class("argument", base::norm(if (is_block_matrix(x)) matrix(1) else 1, type))
  switch(
    EXPR = toupper(type[[1L]]),
    "2" = gpu_svds(x, 1L)$d[[1L]],
    M = max(abs(x), 0),
    E = ,
    F = block_norms(x, FALSE, whole = TRUE)$norms[[1L]],
    I = max(rowSums(abs(x)), 0),
    max(colSums(abs(x)), 0)
  )
}
