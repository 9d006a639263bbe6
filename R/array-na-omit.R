# na.omit() and na.exclude(). The record of what was left out is on the host, as names are.

#' @importFrom stats na.omit
array_na_omit <- function(object, ...) without_missing_rows(object, "omit")

#' @importFrom stats na.exclude
array_na_exclude <- function(object, ...) without_missing_rows(object, "exclude")

without_missing_rows <- function(x, action) {
  if (!is_operand(x)) {
    return(checked_on_host(paste0("na.", action), x))
  }
  if (length(dim(x)) > 2L || !anyNA(x)) {
    return(x)
  }
  if (is.matrix(x)) {
    # R lists the rows in the order of their first missing values.
    rows <- unique((true_positions(is.na(x)) - 1L) %% nrow(x) + 1L)
    omitted <- as.double(positions_on_host(rows))
    result <- x[-rows, , drop = FALSE]
    names(omitted) <- rownames(x)[omitted]
  } else {
    omitted <- positions_on_host(true_positions(is.na(x)))
    result <- x[!is.na(x), drop = FALSE]
    names(omitted) <- names(x)[omitted]
  }
  reshaped(
    result, c(plain_attributes(result), list(na.action = structure(omitted, class = action)))
  )
}

device_complete_cases <- function(...) {
  each <- lapply(list(...), function(x) {
    x <- read_operand(x)
    if (is_sparse(x)) {
      rowSums(with_entry_values(x, is.na(stored_values(x)))) == 0
    } else if (is_numeric_gpu(x)) {
      if (is.matrix(x)) rowSums(is.na(x)) == 0 else !is.na(x)
    } else if (!is.null(x)) {
      with_error_class("argument", stats::complete.cases(x))
    }
  })
  each <- lapply(Filter(Negate(is.null), each), reshaped)
  if (any(lengths(each) != length(each[[1L]]))) {
    stop_cuarray("shape", "not all arguments have the same length: ", toString(lengths(each)))
  }
  Reduce(`&`, each)
}

blocks_complete_cases <- function(...) {
  sides <- align_all_blocks(`names<-`(list(...), rep("...", ...length())))
  call_with(map_blocks, c("device_complete_cases", unname(sides)))
}
