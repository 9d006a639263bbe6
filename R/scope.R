#' Run ordinary R code on the GPU
#'
#' `with_gpu()` evaluates code as it stands, including the functions of other packages that it
#' calls. Heavy work on large vectors and matrices goes to the GPU, and the data stays there from
#' one operation to the next. Everything else runs in R as usual. You pass ordinary R objects, and
#' you get ordinary R objects back.
#'
#' Like [system.time()], it evaluates `expr` in your own environment, so assignments in it take
#' effect. What the GPU cannot do, or has no memory for, R does. [gpu_profile()] shows which parts
#' those were, and `vignette("with-gpu")` says what kind of code gains.
#'
#' @section What can differ:
#' * Results may differ by rounding, and eigenvectors and singular vectors by their signs.
#' * Some results magnify rounding: the effects of a fit with aliased or orthogonal columns, or a
#'   Hessian from finite differences. Where `with_gpu()` sees this coming it leaves R up to about
#'   0.1 s of work, so a modest problem gives R's own numbers. A larger one's are as valid.
#' * Work on the GPU gives no warning that depends on single values, such as "NaNs produced".
#'
#' @section Small data:
#' Only arrays with at least `getOption("cuarray.min_size")` elements are moved. The default is
#' 100,000, which is about where the GPU starts to gain. Loops over single numbers stay in R.
#' Looking for large arrays takes a few milliseconds. When the same code has found none four times
#' on data of the same size, `with_gpu()` looks again only at growing intervals.
#'
#' @param expr Any R code.
#' @return The value of `expr`, which is invisible if it would have been.
#' @seealso [as_gpu()], to keep data on the GPU between calls.
#' @examples
#' x <- matrix(rnorm(5000 * 60), 5000)
#' components <- with_gpu(princomp(x))
#' all.equal(components$sdev, princomp(x)$sdev)
#' @export
with_gpu <- function(expr) {
  min_size <- check_min_size()
  if (.Call(C_is_worth_a_scope, quote(expr), environment(), min_size)) {
    outer <- enter_scope(min_size, first_frame = sys.nframe())
    on.exit(leave_scope(outer))
    .Call(C_follow_promise, quote(expr), environment())
  }
  expr
}

check_min_size <- function() {
  max(check_number(getOption("cuarray.min_size", 1e5), "cuarray.min_size", TRUE), 2)
}

# Gives what leave_scope() restores. With `all_fits`, model fits go to the device at any size.
# With a `first_frame` of the code, R may be left the work that rounding decides. That scope and
# those within it have `is_plain`: their results stand for plain R's.
enter_scope <- function(min_size, all_fits = FALSE, first_frame = NULL) {
  if (is.null(state$interceptions)) {
    register_interceptions()
  }
  if (is.null(state$min_size)) {
    state$used_device <- state$keeps_rounding <- FALSE
    state$allowance <- host_allowance
    state$looks_left <- most_looks
  }
  outer <- list(
    min_size = state$min_size, moves_all_fits = state$moves_all_fits,
    first_frame = state$first_frame, is_plain = state$is_plain
  )
  set_scope(list(
    min_size = min_size, moves_all_fits = all_fits, first_frame = first_frame,
    is_plain = !is.null(first_frame) || isTRUE(outer$is_plain)
  ))
  outer
}

set_scope <- function(settings) {
  list2env(settings, state)
  .Call(C_set_scope, settings$min_size %or% 0, isTRUE(settings$moves_all_fits))
}

leave_scope <- function(outer, downloads = TRUE) {
  set_scope(outer)
  if (is.null(outer$min_size)) {
    loop_sequence_holder$values <- NULL
    if (downloads) {
      leave_device()
    }
  }
}

# Brings the scope's data to the host. Most of it is garbage, which only a collection can tell. A
# minor one takes about as long as downloading 8 MB, and a full one 1 KB for each of R's objects,
# of which Bioconductor's packages bring millions.
leave_device <- function() {
  if (.Call(C_scope_bytes) > 2^23) {
    objects <- collect_garbage(FALSE)[["Ncells", "used"]]
    if (.Call(C_scope_bytes) > min(1024 * objects, .Call(C_physical_memory) / 8)) {
      collect_garbage(TRUE)
    }
  }
  .Call(C_leave_device)
}

# Numbered as Author in src/r/scope.h. `home` is a top-level environment.
code_author <- function(home) {
  name <- environmentName(home)
  if (identical(home, baseenv())) {
    2L
  } else if (!is_package_code(home)) {
    0L
  } else if (name == "cuarray") {
    3L
  } else {
    1L + (name %in% base_packages)
  }
}

# The call that do.call() is about to make from this frame, and where; or NULL if it would refuse.
call_to_be_done <- function(frame) {
  what <- frame$what
  named <- is.character(what) && length(what) == 1L && isTRUE(nzchar(what)) && what != ".Internal"
  if ((named || is.function(what)) && typeof(frame$args) == "list" && is.environment(frame$envir)) {
    list(as.call(c(list(if (named) as.name(what) else what), unclass(frame$args))), frame$envir)
  }
}

# Only a closure can be followed when R calls it. This one counts as base R's code, and not ours.
as_closure <- function(primitive) {
  eval(quote(function(...) FUN(...)), list(FUN = primitive), baseenv())
}

loop_sequence_holder <- new.env(parent = emptyenv())

# Byte code for the rest of a loop. A `for` has had `done` rounds of its `sequence`.
compiled_loop <- function(loop, sequence, done, frame) {
  if (length(loop) == 4L) {
    loop_sequence_holder$values <- remaining_elements(sequence, done)
    loop[[3L]] <- call("$", loop_sequence_holder, quote(values))
  }
  for (known in state$compiled_loops) {
    if (identical(known$loop, loop) && identical(known$home, topenv(frame))) {
      return(known$code)
    }
  }
  # The compiler would take return() to end only this code, unless it is not base R's own.
  scope <- list2env(list(return = NULL), parent = frame)
  code <- compiler::compile(loop, scope, list(suppressAll = TRUE))
  known <- list(loop = loop, home = topenv(frame), code = code)
  state$compiled_loops <- c(list(known), utils::head(state$compiled_loops, 63L))
  code
}

# A run such as 1:1e9 must stay compact.
remaining_elements <- function(sequence, done) {
  count <- length(unclass(sequence))
  run <- if (is.integer(sequence)) runs_of(list(unclass(sequence)), .Machine$integer.max)[[1L]]
  if (done == 0) {
    sequence
  } else if (!is.null(run) && abs(run[[3L]]) == 1) {
    sequence[[done + 1]]:sequence[[count]]
  } else {
    .subset(sequence, (done + 1):count)
  }
}
