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
  is_random <- length(settings$ties.method) > 0L && startsWith("random", settings$ties.method[[1L]])
  if (!is_blocks(x) && (length(x) == 0L || is_random)) {
    x <- if (length(x) == 0L) blank_like(dense_block(x)) else to_host(dense_block(x), name)
    return(as_gpu(matrix_stats(name, x, lapply(settings, positions_on_host))))
  }
  values <- if (is_blocks(x) && startsWith(name, "row")) {
    centres <- if (length(settings[["center"]]) > 1L) align_blocks(settings$center, x, "center")
    others <- settings[names(settings) != "center"]
    map_blocks("margin_statistic", x, name, others, centres %or% settings[["center"]])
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
  if (length(settings) == 0L) {
    return(settings)
  }
  own <- setdiff(names(formals(margin_statistics[[substring(name, 4L)]])), c("x", "over", "..."))
  all <- as.function(c(`names<-`(vector("list", length(own)), own), formals(function(...) NULL), 0))
  settings <- as.list(match.call(all, as.call(c(quote(f), settings))))[-1L]
  is_data <- names(settings) == "center"
  c(settings[is_data], lapply(settings[!is_data], as_host))
}

matrix_stats <- function(name, x, settings) {
  f <- getExportedValue("matrixStats", name)
  with_error_class("argument", call_with(f, c(list(x), settings)))
}

# One block's result, with its labels. The device starts first, and works while those are found.
margin_statistic <- function(x, name, settings, center = settings[["center"]]) {
  settings$center <- center
  f <- margin_statistics[[substring(name, 4L)]]
  over <- if (startsWith(name, "row")) "rows" else "columns"
  values <- withCallingHandlers(
    call_with(f, c(list(x, over), settings[names(settings) %in% names(formals(f))])),
    error = function(error) margin_model(x, name, settings)
  )
  if (is.double(values) && !endsWith(name, "Ranks")) {
    values <- cast_like(values, x, list(dim = dim(values)))
  }
  eval_async(values)
  model <- margin_model(x, name, settings)
  relabel <- function(labels) {
    margin <- base::match(c(labels, "")[[1L]], c("row", "column"))
    if (is.na(margin)) labels else dimnames(prototype_of(x))[[margin]]
  }
  if (!is.matrix(model)) {
    return(reshaped(values, list(names = relabel(names(model)))))
  }
  labels <- if (!is.null(dimnames(model))) lapply(dimnames(model), relabel)
  reshaped(values, list(dim = dim(values), dimnames = labels))
}

# On a tiny matrix, matrixStats makes its checks, and shows which labels its version keeps.
margin_model <- function(x, name, settings) {
  x <- prototype_of(x)
  extents <- 1L + (dim(x) > 1L)
  mark <- function(labels, text, extent) if (!is.null(labels)) rep(text, extent)
  marks <- if (!is.null(dimnames(x))) Map(mark, dimnames(x), c("row", "column"), extents)
  if (!is.null(settings[["center"]])) {
    settings$center <- numeric(extents[[1L + startsWith(name, "col")]])
  }
  settings$drop <- if (endsWith(name, "Quantiles")) FALSE
  zero <- if (is_sparse(x)) 0 else vector(typeof(x), 1L)
  matrix_stats(name, base::array(zero, extents, labels_or_null(marks)), settings)
}
