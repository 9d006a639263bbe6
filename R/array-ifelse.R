# A test up to this long is always searched, and so is one that may be all NA.
short_test <- 16L

array_ifelse <- function(test, yes, no) {
  if (!is_operand(test)) {
    return(with_error_class("argument", base::ifelse(to_host(test, "ifelse"), yes, no)))
  }
  test <- cast(test, "logical")
  unsure <- (length(test) <= short_test && !is_recorded(test)) || !.Call(C_takes_a_branch, test)
  branches <- ifelse_branches(test, environment(), unsure)
  if (!all_operands(branches)) {
    return(checked_on_host("ifelse", test, branches[[1L]], branches[[2L]]))
  }
  chosen <- .Call(C_select_where, test, branches[[1L]], branches[[2L]], plain_attributes(test))
  exact_like(chosen, branches)
}

# The values of `yes` and `no` in a frame of ifelse(), with NA for one that no element takes. R
# evaluates only the others, and gives their type. Finding them takes a pass over the test, which
# is spared where both have one type and can be evaluated with no effect.
ifelse_branches <- function(test, frame, searches = FALSE) {
  branches <- c(quote(yes), quote(no))
  known <- if (!searches) lapply(branches, speculate, frame)
  is_taken <- function(k) {
    flags <- if (is.logical(prototype_of(test))) test else test != 0
    if (k == 1L) any(flags, na.rm = TRUE) else !all(flags, na.rm = TRUE)
  }
  values <- lapply(1:2, function(k) {
    if (!is.null(known[[k]])) {
      read_operand(known[[k]][[1L]])
    } else if (is_taken(k)) {
      read_operand(eval(branches[[k]], frame))
    } else {
      NA
    }
  })
  types <- vapply(values, function(x) typeof(prototype_of(x)), "")
  if (types[[1L]] != types[[2L]] || min(lengths(lapply(values, prototype_of))) == 0L) {
    for (k in which(lengths(known) > 0L)) {
      values[k] <- if (is_taken(k)) values[k] else NA
    }
  }
  values
}

#' Parallel maxima and minima
#'
#' [base::pmax()] and [base::pmin()], run on the device if any argument is there. They mask base
#' R's functions, as [cuarray-methods] describes.
#'
#' @param ... Vectors, matrices or arrays, on the host or the device.
#' @param na.rm Whether missing values are left out.
#' @return What the base function gives, on the device if any argument is.
#' @examples
#' pmax(0, as_gpu(c(-1, 2, NA)))
#' @name pmax
#' @aliases pmin
#' @usage
#' pmax(..., na.rm = FALSE)
#'
#' pmin(..., na.rm = FALSE)
NULL

array_pmin_pmax <- function(..., na.rm = FALSE) {
  name <- .Generic
  values <- lapply(list(...), read_operand)
  na.rm <- check_flag(na.rm, "na.rm")
  if (!all_operands(values)) {
    if (any_blocks(values)) {
      return(blocks_elementwise(name, unname(values), na.rm = na.rm))
    }
    return(call_with(checked_on_host, c(name, values, na.rm = na.rm)))
  }
  if (any(vapply(values, is.complex, NA))) {
    stop_cuarray("argument", "invalid input type: '", name, "' is not defined for complex values")
  }
  sizes <- lengths(values)
  if (any(sizes == 0L)) {
    return(call_with(empty_result, c(get(name, baseenv()), unname(values))))
  }
  size <- max(sizes)
  if (any(size %% sizes != 0)) {
    warning("an argument will be fractionally recycled", call. = FALSE)
  }
  first <- values[[1L]]
  attributes <- if (length(first) == size) plain_attributes(first) else other_attributes(first)
  .Call(C_map_many, if (na.rm) paste0(name, ".na.rm") else name, values, size, attributes)
}
