# Some results are decided by rounding: the device's would be as valid as R's, and far from them.
# Where with_gpu() sees that coming, R does the work that follows, for as long as that is cheap.

# The elements that one with_gpu() lets R pass over for this, which take about 0.1 s.
host_allowance <- 2e7

# The calls before which it looks ahead, at most.
most_looks <- 16L

# These divide rounding errors by a tiny step.
differencing_functions <- c("numericDeriv", "nlminb", "nlm", "optim", "optimHess")

# Each of these takes about as many products as its matrix has elements, times its shorter side.
heavy_functions <- c(
  "qr", "lm.fit", "lm.wfit", "glm.fit", "qr.Q", "qr.X", "svd", "La.svd", "eigen", "prcomp", "chol",
  "chol2inv", "solve", "determinant", "crossprod", "tcrossprod", "cor", "cov", "var", "dist", "%*%"
)

heavy_passes <- function(x) {
  extents <- attr(if (is.list(x)) .subset2(x, "qr") else x, "dim")
  if (length(extents) == 2L) max(min(extents) / 5, 1) else 1
}

# What a call costs R, in elements of a single pass.
host_cost <- function(row, values, size) {
  if (row$has_subscripts) {
    return(if (any(vapply(values, is_array, NA))) Inf else length(values[[1L]]))
  }
  passes <- if (row$generic %in% heavy_functions) heavy_passes(values[[1L]]) else 1
  size * passes * (if (row$generic == "glm.fit") 10 else 1)
}

# Leaves a call to R if that is `wanted` and within the allowance. The calls after it then go to R
# as well, until one is too large.
spend_allowance <- function(cost, wanted) {
  state$keeps_rounding <- cost <= state$allowance && wanted
  if (state$keeps_rounding) {
    state$allowance <- state$allowance - cost
  }
  state$keeps_rounding
}

is_left_for_rounding <- function(row, values, size) {
  is_first <- state$looks_left > 0L
  reads_qr <- is_qr(values[[1L]]) && !.Call(C_is_scoped, .subset2(values[[1L]], "qr"))
  !is.null(state$first_frame) && (state$keeps_rounding || is_first || reads_qr) && spend_allowance(
    host_cost(row, values, size),
    state$keeps_rounding || (reads_qr && is_noisy_qr(values[[1L]])) ||
      (is_first && feeds_differences())
  )
}

# Once the device has computed in doubles, it is too late to keep R's last digits.
note_rounding <- function(result) {
  state$looks_left <- if (is.logical(result) || is.integer(result)) state$looks_left - 1L else 0L
}

is_redone_for_rounding <- function(row, values, size, result) {
  qr <- if (row$is_fit) result[["qr"]] else result
  !is.null(state$first_frame) && is_qr(qr) &&
    spend_allowance(host_cost(row, values, size), is_noisy_qr(qr))
}

is_qr <- function(x) is.list(x) && inherits(x, "qr")

# An aliased column, or a reflector that starts with a zero, leaves the reflectors to rounding, and
# so a fit's effects. Orthogonal columns, as in a balanced design, lead to such zeros and to ties.
is_noisy_qr <- function(qr) {
  x <- qr$qr
  is_linpack <- is.matrix(x) && is.double(x) && is.double(qr$qraux) && !has_lapack_layout(qr)
  if (!is_linpack || length(x) * heavy_passes(x) > host_allowance) {
    return(FALSE)
  }
  used <- seq_len(min(dim(x)))
  x <- if (.Call(C_is_scoped, x)) .Call(C_scope_operand, x) else x
  triangle <- as_host(x[used, used, drop = FALSE])
  upper <- upper.tri(triangle, TRUE)
  norms <- sqrt(colSums((triangle * upper)^2))
  leads <- as_host(qr$qraux)[used[used < nrow(x)]]
  is_zero <- upper & abs(triangle) < 1e-13 * norms[col(triangle)]
  isTRUE(any(qr$rank < length(used), abs(leads - 1) < 1e-9, is_zero))
}

# Whether a package's function that is running is to take finite differences, itself or in a
# function that it calls.
feeds_differences <- function() {
  for (frame in seq.int(state$first_frame, sys.nframe())) {
    f <- sys.function(frame)
    home <- topenv(environment(f) %or% baseenv())
    if (code_author(home) %in% 1:2 && !identical(home, .BaseNamespaceEnv)) {
      named <- all.names(body(f))
      if (names_differences(named) || any(callees_take_differences(named, home))) {
        return(TRUE)
      }
    }
  }
  FALSE
}

names_differences <- function(named) any(differencing_functions %in% named)

# For the names in some code of the package `home`, and those that follow `::` in it.
callees_take_differences <- function(named, home) {
  qualified <- which(named %in% c("::", ":::"))
  packages <- named[qualified + 1L]
  own <- unique(named)
  names <- c(own, named[qualified + 2L])
  keys <- sprintf("%s::%s", c(rep(environmentName(home), length(own)), packages), names)
  known <- state$differencing <- state$differencing %or% new.env(parent = emptyenv())
  answers <- mget(keys, known, ifnotfound = list(NULL))
  for (k in which(lengths(answers) == 0L)) {
    scope <- if (k <= length(own)) home else .getNamespace(packages[[k - length(own)]])
    if (!is.null(scope)) {
      answers[[k]] <- takes_differences(names[[k]], scope)
      known[[keys[[k]]]] <- answers[[k]]
    }
  }
  unlist(answers)
}

# For a function that a namespace has or imports, and for a generic its home's methods.
takes_differences <- function(name, scope) {
  owner <- Find(function(env) exists(name, env, inherits = FALSE), c(scope, parent.env(scope)))
  f <- if (!is.null(owner) && !bindingIsActive(name, owner)) owner[[name]]
  named <- if (is.function(f)) all.names(body(f))
  if ("UseMethod" %in% named && isNamespace(environment(f))) {
    members <- names(environment(f))
    methods <- mget(members[startsWith(members, paste0(name, "."))], environment(f))
    named <- unlist(lapply(Filter(is.function, methods), function(f) all.names(body(f))))
  }
  names_differences(named)
}
