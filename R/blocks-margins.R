# Reductions of blocks by column and by row, and scale().

# A value for each column, with their names, and in single precision if x is.
by_column <- function(values, x) {
  cast(values, type_in_precision(values, is_single(gpu_type(x))), list(names = x@plan$like$names))
}

columns_part <- function(x, name, na.rm) {
  x <- block_variables(x)
  values <- switch(
    name,
    sum = colSums(in_double_precision(x), na.rm),
    any = ,
    all = cast(reduce_columns(x, name, na.rm), "logical"),
    reduce_columns(x, name, na.rm)
  )
  list(values = values, whole = has_whole_type(x))
}

column_rules <- c(sum = "+", min = "pmin", max = "pmax", any = "|", all = "&")

# With `keep_whole`, integers give integers where those can hold the result.
folded_columns <- function(x, name, na.rm, keep_whole) {
  found <- fold_blocks("columns_part", c(column_rules[[name]], "&"), x, name, na.rm)
  whole <- keep_whole && found$whole && is.double(found$values)
  if (whole) as_whole_array(found$values) else found$values
}

reduce_block_columns <- function(x, name, na.rm, keep_whole = FALSE) {
  values <- switch(
    name,
    mean = block_means(x, na.rm),
    sd = block_deviations(x, na.rm),
    var = block_deviations(x, na.rm)^2,
    folded_columns(x, name, na.rm, keep_whole)
  )
  by_column(values, x)
}

blocks_margin <- function(x, na.rm = FALSE, dims = 1, ...) {
  # The specimen shows any fault in the arguments.
  get(.Generic, topenv())(block_specimen(x), na.rm, dims)
  na.rm <- check_flag(na.rm, "na.rm")
  if (startsWith(.Generic, "row")) {
    recorded(.Generic, x, na.rm)
  } else {
    reduce_block_columns(x, margin_reducers[[.Generic]], na.rm)
  }
}

blocks_apply <- function(X, MARGIN, FUN, ..., simplify = TRUE) {
  name <- slice_function_name(with_class("argument", match.fun(FUN)))
  known <- c(names(column_rules), "mean", "sd", "var")
  plain <- ...length() == 0L || (identical(...names(), "na.rm") && is_plain_flag(..1))
  if (!all(isTRUE(name %in% known), plain, isTRUE(MARGIN %in% 1:2), is_block_matrix(X), simplify)) {
    stop_cuarray(
      "argument", "apply() on a gpuBlocks takes a matrix, one margin, 'na.rm', and one of ",
      toString(known)
    )
  }
  require_real_blocks(X)
  na.rm <- ...length() > 0L && ..1
  if (MARGIN == 1) {
    return(recorded("apply_on_device", X, 1L, name, na.rm))
  }
  reduce_block_columns(X, name, na.rm, keep_whole = TRUE)
}

blocks_scale <- function(x, center = TRUE, scale = TRUE) {
  require_real_blocks(x)
  x <- as_block_matrix(x)
  center <- column_statistic(center, "center", block_specimen(x), colMeans(x, na.rm = TRUE))
  if (!is.null(center)) {
    x <- sweep(x, 2L, center)
  }
  scale <- column_statistic(scale, "scale", block_specimen(x), {
    found <- block_norms(x, TRUE)
    by_column(found$norms / sqrt(pmax(found$counts - 1, 1)), x)
  })
  if (!is.null(scale)) {
    x <- sweep(x, 2L, scale, "/")
  }
  used <- Filter(Negate(is.null), list("scaled:center" = center, "scaled:scale" = scale))
  for (name in names(used)) {
    attr(x, name) <- used[[name]]
  }
  x
}
