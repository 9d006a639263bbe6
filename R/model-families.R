#' @importFrom stats gaussian glm.control
NULL

# A family's own R code runs in the scope of with_gpu(), with all its data on the device. So any
# family works, as the running version of R defines it.

# Evaluates `code` on `values`, which it sees as plain data. Arrays come back as arrays.
in_family_scope <- function(code, values, parent) {
  outer <- enter_scope(2)
  on.exit(leave_scope(outer, downloads = FALSE))
  unclassed <- function(x) if (is_array(x)) scope_result(x) else x
  frame <- list2env(lapply(values, unclassed), parent = parent)
  as_array <- function(x) if (.Call(C_is_scoped, x)) as_gpu(x) else x
  result <- with_error_class("argument", .Call(C_follow_code, code, frame))
  if (is.list(result)) lapply(result, as_array) else as_array(result)
}

device_family <- function(family) {
  if (!is.list(family) || !is.function(family$variance) || !is.function(family$linkinv)) {
    stop_cuarray("argument", "'family' argument seems not to be a valid family object")
  }
  moved <- lapply(family, function(part) {
    if (!is.function(part)) {
      return(part)
    }
    function(...) {
      values <- `names<-`(list(...), paste0("x", seq_len(...length())))
      result <- in_family_scope(as.call(c(part, lapply(names(values), as.name))), values, baseenv())
      if (is_array(..1) && length(result) == length(..1)) as_gpu(result) else result
    }
  })
  moved$valid <- function(eta, mu) {
    (is.null(moved$valideta) || moved$valideta(eta)) &&
      (is.null(moved$validmu) || moved$validmu(mu))
  }
  moved
}

# Runs the family's `initialize`, which checks the response and sets `n` and `mustart`. It may
# change `y` and `weights`.
initialise_family <- function(family, variables) {
  code <- as.call(c(as.name("{"), family$initialize, quote(
    mget(c("y", "weights", "n", "mustart"), ifnotfound = list(NULL))
  )))
  in_family_scope(code, c(variables, list(family = family)), asNamespace("stats"))
}
