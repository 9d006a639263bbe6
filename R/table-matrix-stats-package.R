# How the arguments and labels of matrixStats and MatrixGenerics meet R/stats-margin-statistics.R.

# These need a whole column at once.
unstreamed_statistics <- c("colMedians", "colMads", "colRanks", "colQuantiles", "colCumsums")

margin_statistic_method <- function(name) {
  first <- if (endsWith(name, "LogSumExps")) "lx" else "x"
  arguments <- formals(function(x, rows = NULL, cols = NULL, ..., dim. = NULL) NULL) # nolint
  body <- bquote(margin_method(.(name), .(as.name(first)), rows, cols, dim., list(...)))
  as.function(c(`names<-`(arguments, c(first, names(arguments)[-1L])), body), topenv())
}

margin_method <- function(name, x, rows, cols, extents, settings) {
  if (is_blocks(x) && name %in% unstreamed_statistics) {
    stop_cuarray(
      "argument", "'", name, "' needs whole columns, which a gpuBlocks never holds: ",
      "give it as_gpu(as_host(x[, j])) for as many columns as fit"
    )
  }
  x <- as_margin_matrix(x, extents)
  settings <- named_settings(name, settings)
  if (length(settings[["center"]]) > 1L) {
    picks <- if (startsWith(name, "row")) rows else cols
    settings$center <- if (is.null(picks)) settings$center else settings$center[picks]
  }
  x <- if (is.null(cols)) x else x[, cols, drop = FALSE]
  x <- if (is.null(rows)) x else x[rows, , drop = FALSE]
  is_random <- isTRUE(pmatch(settings$ties.method[1L], "random") == 1L)
  if (!is_blocks(x) && (length(x) == 0L || is_random)) {
    x <- if (length(x) == 0L) blank_like(dense_block(x)) else to_host(dense_block(x), name)
    return(as_gpu(matrix_stats(name, x, lapply(settings, positions_on_host))))
  }
  values <- if (is_blocks(x) && startsWith(name, "row")) {
    centres <- if (length(settings[["center"]]) > 1L) align_blocks(settings$center, x, "center")
    map_blocks("margin_statistic", x, name, settings[names(settings) != "center"],
               centres %or% settings[["center"]])
  } else {
    margin_statistic(x, name, settings)
  }
  drops <- endsWith(name, "Quantiles") && !isFALSE(settings$drop)
  if (drops) drop(values) else values
}

as_margin_matrix <- function(x, extents) {
  require_real_blocks(x)
  if (is_array(x) && !is.null(extents) && !identical(extents, dim(x))) {
    x <- reshaped(x, list(dim = as_dim(extents)))
  }
  like <- prototype_of(x)
  if (length(dim(like)) != 2L || !is_real_operand(stored_values(like))) {
    stop_cuarray("argument", "'x' must be a real matrix, not ", describe_value(x))
  }
  x
}

# The arguments after `rows` and `cols`, all with their names.
named_settings <- function(name, settings) {
  own <- setdiff(names(formals(margin_statistics[[substring(name, 4L)]])), c("x", "over", "..."))
  all <- as.function(c(`names<-`(vector("list", length(own)), own), formals(function(...) NULL), 0))
  settings <- as.list(match.call(all, as.call(c(quote(f), settings))))[-1L]
  is_data <- names(settings) == "center"
  c(settings[is_data], lapply(settings[!is_data], as_host))
}

matrix_stats <- function(name, x, settings) {
  with_error_class("argument", call_with(getExportedValue("matrixStats", name), c(list(x), settings)))
}

# One block's result, with its labels.
margin_statistic <- function(x, name, settings, center = settings[["center"]]) {
  settings$center <- center
  like <- prototype_of(x)
  # On a tiny matrix, matrixStats makes its checks, and shows which labels its version keeps.
  extents <- base::pmin(dim(like), 2L)
  marks <- Map(dimnames(like) %or% list(NULL), c("row", "column"), extents, f = function(labels, mark, extent) {
    if (!is.null(labels)) rep(mark, extent)
  })
  zero <- if (is_sparse(x)) 0 else vector(typeof(like), 1L)
  tiny <- base::array(zero, extents, labels_or_null(marks))
  over <- if (startsWith(name, "row")) "rows" else "columns"
  changes <- list(
    center = if (!is.null(center)) numeric(extents[[1L + (over == "columns")]]),
    drop = if (endsWith(name, "Quantiles")) FALSE
  )
  model <- matrix_stats(name, tiny, utils::modifyList(settings, changes))
  f <- margin_statistics[[substring(name, 4L)]]
  values <- call_with(f, c(list(x, over), settings[intersect(names(settings), names(formals(f)))]))
  relabel <- function(labels) {
    margin <- base::match(labels[1L], c("row", "column"))
    if (length(margin) == 0L || is.na(margin)) labels else dimnames(like)[[margin]]
  }
  shape <- if (is.matrix(model)) {
    list(dim = dim(values), dimnames = if (!is.null(dimnames(model))) lapply(dimnames(model), relabel))
  } else {
    list(names = relabel(names(model)))
  }
  is_floats <- is.double(values) && !endsWith(name, "Ranks")
  if (is_floats) cast_like(values, x, shape) else reshaped(values, shape)
}
