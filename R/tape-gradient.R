#' Gradients and Hessians of R functions
#'
#' These differentiate an ordinary R function that returns one number, exactly and on the GPU. The
#' function may have its own `if` and `for`, and may call other functions.
#'
#' `gpu_objective()` prepares a function for [optim()] and [nlminb()]. It uploads the data in `...`
#' once, and `gr` reuses the work of `fn` at the same point.
#'
#' The first call runs `f` and records what it does with the argument. If `f` is pure, as
#' [gpu_jit()] explains, later calls replay that record, until a branch or anything else changes.
#' Plain data is read through at each call to see that it has not changed, so give large data as
#' [as_gpu()] arrays, or use `gpu_objective()`.
#'
#' @section What has a derivative:
#' * Arithmetic and mathematical functions, `ifelse`, `pmin` and `pmax`. An element that `ifelse`
#'   does not take adds nothing, even if it is NaN. Ties for a maximum share its derivative.
#' * Indexing, assignment, reshaping and joining; sums, means, products, extremes, variances,
#'   `rowsum`, cumulative functions, `sort`, `median` and `quantile`.
#' * Products, also with constant sparse matrices, `solve`, `chol`, `chol2inv`, triangular solves,
#'   `determinant`, symmetric `eigen`, and `svd`. As `chol` reads only the upper triangle and
#'   `eigen` the lower, the other one's derivative is zero.
#' * Each density of [cuarray-distributions] in its continuous arguments. The distribution and
#'   quantile functions too, but not by a shape of the gamma, beta, t, F or chi-squared, and not
#'   those of counts.
#'
#' Anything else is an error of class `cuarray_gradient_error` that names the call, and never a
#' wrong gradient. That includes printing the argument, passing it to compiled code, or
#' combining it with a classed object such as a time series. Comparing it, as in
#' `if (theta[1] > 0)`, is fine.
#'
#' @param f A function that returns one number.
#' @param wrt The position or name of the argument to differentiate by. That may be a number, an
#'   array, or a list of them.
#' @param ... Further arguments of `f`, after the first.
#' @return `gpu_gradient()` gives a function with `f`'s arguments, which returns a list of the
#'   `value` and the `gradient`. That has the shape and names of the argument, and is plain if the
#'   argument is. `gpu_hessian()` adds the `hessian`, a matrix over `unlist()` of the argument.
#'   `gpu_objective()` gives a list of three functions of the first argument: `fn`, `gr` and `he`.
#' @seealso `vignette("likelihood")`
#' @examples
#' deviance <- function(theta, x, y) -2 * sum(dbinom(y, 1, plogis(x %*% theta), log = TRUE))
#' x <- cbind(1, mtcars$wt)
#' gpu_gradient(deviance)(c(intercept = 0, weight = 0), x, mtcars$am)
#'
#' objective <- gpu_objective(deviance, x, mtcars$am)
#' nlminb(c(0, 0), objective$fn, objective$gr, objective$he)$par
#' @export
gpu_gradient <- function(f, wrt = 1) differentiated(f, wrt, FALSE)

#' @rdname gpu_gradient
#' @export
gpu_hessian <- function(f, wrt = 1) differentiated(f, wrt, TRUE)

#' @rdname gpu_gradient
#' @export
gpu_objective <- function(f, ...) {
  check_function(f, "f")
  data <- lapply(list(...), upload_data)
  records <- new_records()
  evaluate <- function(par, twice = FALSE) {
    as_host(derivatives(f, list(par), 1L, twice, records, fixed = data))
  }
  last <- NULL
  place <- function(par) context_key(records, list(par))
  list(
    fn = function(par) {
      last <<- c(evaluate(par), list(par = par, place = place(par)))
      last$value
    },
    gr = function(par) (if (identical(place(par), last$place)) last else evaluate(par))$gradient,
    he = function(par) evaluate(par, twice = TRUE)$hessian
  )
}

# Short vectors are more often sizes and settings, which R needs on the host.
upload_data <- function(x) {
  if (is.list(x) && !is.object(x)) {
    `attributes<-`(lapply(x, upload_data), attributes(x))
  } else if ((is_operand(x) && length(x) >= 1000L) || inherits(x, "sparseMatrix")) {
    as_gpu(x)
  } else {
    x
  }
}

differentiated <- function(f, wrt, twice) {
  parameters <- names(formals(args(check_function(f, "f"))))
  name <- if (is.character(wrt)) wrt else if (is_count(wrt)) parameters[wrt]
  if (length(name) != 1L || !name %in% setdiff(parameters, "...")) {
    stop_cuarray(
      "argument", "'wrt' must be the position or name of one of f's arguments (",
      toString(parameters), "), not ", describe_value(wrt)
    )
  }
  records <- new_records()
  with_arguments_of(f, function(arguments) {
    if (is.null(arguments[[name]])) {
      stop_cuarray("argument", "the argument to differentiate by, '", name, "', is missing")
    }
    derivatives(f, arguments, name, twice, records)
  })
}

# `wrt` picks one of the `arguments`. f is also given the `fixed` ones, which never change.
derivatives <- function(f, arguments, wrt, twice, records, fixed = NULL) {
  parameter <- arguments[[wrt]]
  leaves <- lapply(leaves_of(parameter), check_parameter)
  # Within another recording these steps are part of that one.
  is_nested <- .Call(C_is_recording)
  replays <- !twice && !is_nested
  if (replays) {
    arguments[[wrt]] <- with_leaves(parameter, seq_along(leaves))
    refresh_records(records, f, arguments, fixed)
  }
  is_plain <- !is_nested & !unlist(lapply(leaves, is.object))
  found <- if (replays) replayed_derivatives(records, leaves, is_plain)
  if (is.null(found)) {
    found <- recorded_derivatives(leaves, twice, if (replays) records, function(inputs) {
      arguments[[wrt]] <- with_leaves(parameter, inputs)
      call_followed(f, c(arguments, fixed))
    })
    found$gradients[is_plain] <- as_host(found$gradients[is_plain])
    found$value <- if (is_nested) found$value else as_host(found$value)
  }
  result <- list(value = found$value, gradient = with_leaves(parameter, found$gradients))
  if (twice) {
    labels <- flat_names(parameter)
    dimnames(found$hessian) <- if (!is.null(labels)) list(labels, labels)
    result$hessian <- if (all(is_plain)) as_host(found$hessian) else found$hessian
  }
  result
}

check_parameter <- function(x) {
  if (!is_real_operand(x)) {
    stop_cuarray("argument", "can only differentiate by real numbers, not ", describe_value(x))
  }
  if (is.double(x)) x else x + 0
}

# A quick record's NaN may come from an element that counts for nothing, so f is recorded again.
replayed_derivatives <- function(records, leaves, is_plain) {
  path <- replayed_path(records, leaves, c(TRUE, is_plain))
  if (is.null(path)) {
    return(NULL)
  }
  found <- list(value = path$outputs[[1L]], gradients = path$outputs[-1L])
  if (path$is_careful || !is.finite(found$value) || !.Call(C_has_nan_unrecorded, found$gradients)) {
    return(found)
  }
  records$paths <- records$paths[-1L]
  NULL
}

# `run` gives the function's value for the inputs.
recorded_derivatives <- function(leaves, twice, records, run) {
  is_nested <- .Call(C_is_recording)
  seed <- random_state()
  is_quiet <- TRUE
  hear <- function(condition) is_quiet <<- FALSE
  with_section("gradient", {
    inputs <- lapply(leaves, function(x) .Call(C_tape_input, x))
    value <- check_objective(withCallingHandlers(run(inputs), warning = hear, message = hear))
    found <- if (.Call(C_is_spoilt)) {
      undefined_derivatives(value, inputs)
    } else {
      swept_derivatives(value, inputs, twice, is_nested)
    }
    is_pure <- is.null(records$reason) && is_quiet && identical(seed, random_state())
    if (!is.null(records) && is_pure && !.Call(C_is_spoilt)) {
      add_path(records, leaves, c(list(value), found$gradients), is_careful = found$is_careful)
    }
    found
  })
}

check_objective <- function(value) {
  if (identical(attr(class(value), "package"), "Matrix") && length(value) == 1L) {
    value <- as.vector(value)
  }
  # As in logLik(), the number may have been given a class.
  if (!typeof(value) %in% c("logical", "integer", "double") || length(value) != 1L) {
    stop_cuarray("gradient", "'f' must return one real number, not ", describe_value(value))
  }
  cast(value, "double", NULL)
}

# R's own code deals with matrices that are not finite. An optimiser may well try such a point.
undefined_derivatives <- function(value, inputs) {
  if (is.finite(as_host(value))) {
    leaving <- ", where a value that depends on the argument leaves the GPU; see ?gpu_gradient"
    stop_cuarray(
      "gradient", "cannot differentiate through ",
      if (is.null(state$escape)) "more than two million steps" else paste0(state$escape, leaving)
    )
  }
  size <- sum(lengths(inputs))
  list(value = value, gradients = lapply(inputs, `*`, NaN), hessian = gpu_array(NaN, c(size, size)))
}

swept_derivatives <- function(value, inputs, twice, is_nested) {
  sweep_from <- function(x, careful, is_recorded = TRUE) {
    .Call(C_tape_gradients, x, inputs, careful, is_recorded)
  }
  gradients <- if (!twice && !is_nested) sweep_from(value, FALSE)
  is_careful <- is.null(gradients) || .Call(C_has_nan_unrecorded, gradients)
  if (is_careful) {
    gradients <- sweep_from(value, TRUE)
  }
  found <- list(value = value, gradients = gradients, is_careful = is_careful)
  if (twice) {
    flattened <- function(arrays) do.call(c, lapply(arrays, cast, "double", NULL))
    slopes <- flattened(gradients)
    columns <- lapply(seq_along(slopes), function(k) {
      gpu_eval(flattened(sweep_from(slopes[[k]], TRUE, is_nested)))
    })
    hessian <- reshaped(do.call(c, columns) %or% numeric(), list(dim = rep(length(slopes), 2L)))
    found$hessian <- (hessian + t(hessian)) / 2
  }
  found
}
