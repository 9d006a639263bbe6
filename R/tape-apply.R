#' Run a function on many slices, elements or replicates at once
#'
#' These are [sapply()] and [replicate()] on the GPU, and [apply()] on an array works in the same
#' way. The function is ordinary R code for one slice, with its own `if`, `for` and `while`. It is
#' run on one slice and recorded, and the record is replayed for all of them together, in pieces
#' that fit in memory.
#'
#' The function must be pure, as [gpu_jit()] explains, and give numbers of the same length each
#' time. Any other runs in R, once for each slice and in order, and [gpu_profile()] says why. So
#' does one whose slices nearly all take different branches. An `if` that only does arithmetic and
#' assigns variables is not a branch in this sense. An error names the first slice that fails.
#'
#' A `for` loop of more than 62 rounds is recorded only once, if its variables keep their shapes. On
#' a GPU, a slice of up to a few thousand numbers then stays in one kernel for all its rounds,
#' unless it sorts or factors. Any other function with thousands of steps needs 300 slices or more.
#'
#' The records of the last four functions are kept, with up to 16 MB of data each,
#' so mapping one of them again is quicker. [gpu_trim()] frees them.
#'
#' In `gpu_replicate()`, [sample()], `sample.int()`, [runif()], [rnorm()], `rlnorm()`, `rexp()`,
#' `rgamma()`, `rchisq()`, `rt()`, `rbeta()`, `rpois()`, `rbinom()` and `rnbinom()` draw on the
#' GPU. [set.seed()] makes them repeatable, but they are not the numbers that base R gives.
#'
#' @param X A vector of numbers, on the host or the device. Anything else is left to `sapply()`.
#' @param FUN A function of one element.
#' @param ... Further arguments of `FUN`.
#' @param n The number of replicates.
#' @param expr The code for one replicate.
#' @return What the base function gives. It is on the device only if `X` is.
#' @seealso `vignette("resampling")`
#' @examples
#' x <- as_gpu(matrix(rnorm(6000), 200))
#' head(apply(x, 1, function(r) max(abs(r - median(r))) / mad(r)))
#'
#' gpu_sapply(1:3, function(df) sum(dt(faithful$eruptions - 3.5, df, log = TRUE)))
#'
#' set.seed(1)
#' sd(gpu_replicate(1000, median(sample(faithful$waiting, replace = TRUE))))
#' @export
gpu_sapply <- function(X, FUN, ...) {
  FUN <- with_error_class("argument", match.fun(FUN))
  refuse_exact_slices(X, "gpu_sapply")
  found <- mapped_elements(X, FUN, environment())
  if (is.null(found$reason)) {
    result <- simplified(found, names(X), FALSE)
    if (is_array(X) || is_recorded(result)) result else as_host(result)
  } else {
    with_host_cause(found$reason, sapply(to_host(X, "gpu_sapply"), FUN, ...))
  }
}

#' @rdname gpu_sapply
#' @export
gpu_replicate <- function(n, expr) {
  count <- check_sizes(n, "n", 1L)
  one <- eval.parent(substitute(function(...) expr))
  # A caller's argument that draws must do so once, and not for each replicate.
  uses <- purity_of(one, names(draw_methods()), promises = "force")
  found <- uses["reason"]
  seed <- random_state()
  if (is.null(found$reason) && count > 0) {
    found <- mapped_replicates(one, count, uses)
  }
  if (!is.null(found$values)) {
    return(as_host(simplified(found, NULL, TRUE)))
  }
  restore_random_state(seed)
  with_host_cause(found$reason, sapply(integer(count), one, simplify = "array"))
}

mapped_replicates <- function(one, count, uses) {
  outer <- state$draw_key
  on.exit(state$draw_key <- outer)
  state$draw_key <- random_key()
  run <- function(number) {
    .Call(C_draw_for_slice, number)
    call_followed(one, list())
  }
  map_slices(count, function(ids) iota(count)[ids, drop = FALSE], run, uses, NULL)
}

# R's functions that draw for each slice, with the methods that stand in for them.
draw_methods <- function() {
  stems <- c(
    "unif", "norm", "lnorm", "exp", "gamma", "beta", "chisq", "t", "pois", "binom", "nbinom"
  )
  own <- mget(c(paste0("gpu_r", stems), "gpu_sample"), topenv())
  c(
    own, `names<-`(own, sub("gpu_", "", names(own))),
    sample.int = function(n, size = n, ...) gpu_sample(n, size, ...)
  )
}

mapped_elements <- function(X, FUN, frame) {
  if (!is_operand(X) || length(X) == 0L) {
    return(list(reason = "its elements are not numbers"))
  }
  elements <- reshaped(X)
  map_function(FUN, frame, length(X), function(ids) elements[ids, drop = FALSE], X, NULL)
}

# The values of the `...` in `frame`, or NULL if R might not evaluate them all. A call among them
# may draw or print, so it is left for FUN to evaluate on the `first` slice. Recorded code is pure.
further_arguments <- function(FUN, first, frame) {
  code <- as.list(substitute(list(...), frame))[-1L]
  if (length(code) == 0L) {
    return(list())
  }
  if (!is.null(purity_of(FUN, promises = "ignore")$reason)) {
    return(NULL)
  }
  waiting <- vapply(code, is.call, NA) & !.Call(C_is_recording)
  if (any(waiting)) {
    noted <- function(i) {
      waiting[i] <<- FALSE
      eval(call("...elt", i), frame)
    }
    code[] <- lapply(seq_along(code), function(i) as.call(list(noted, i)))
    do.call(FUN, c(quote(first), code))
  }
  if (!any(waiting)) tryCatch(eval(quote(list(...)), frame), error = function(error) NULL)
}

# map_slices() for a function of a slice and of the `...` in `frame`, if there is one.
# The slices are those of `whole`.
map_function <- function(FUN, frame, count, slices, whole, form) {
  on_host <- function(id) as_host(reshaped(slices(id), form))
  arguments <- if (is.null(frame)) list() else further_arguments(FUN, on_host(1L), frame)
  if (is.null(arguments)) {
    impurity <- purity_of(FUN, promises = "ignore")$reason
    return(list(reason = impurity %or% "its first slice does not use all of its arguments"))
  }
  run_in_r <- function(id) call_with(FUN, c(list(on_host(id)), arguments))
  inspect <- function(promises) purity_of(list(FUN, arguments), promises = promises)
  uses <- inspect("judge")
  # The first slice evaluates the caller's arguments, after which their code no longer matters.
  if (!is.null(uses$reason) && is.null(inspect("ignore")$reason)) {
    run_in_r(1L)
    uses <- inspect("judge")
  }
  if (!is.null(uses$reason)) {
    return(uses["reason"])
  }
  readers <- c("names", "dimnames", "rownames", "colnames", "paste", "paste0", "sprintf", "as.list")
  needs_labels <- any(readers %in% uses$called) ||
    any(unlist(uses$strings) %in% unlist(form[c("names", "dimnames")]))
  run <- function(x) call_followed(FUN, c(list(x), arguments))
  case <- list(type_of(whole), length(whole) / count)
  found <- map_slices(count, slices, run, uses, case, form, needs_labels)
  raise_slice_error(found$failed, run_in_r)
  found
}

# A map's values as sapply() shapes them, which R shows on a few.
simplified <- function(found, labels, higher) {
  count <- nrow(found$values)
  one <- `attributes<-`(logical(found$size), found$form)
  if (found$size == 1L) {
    if (!is.null(labels) || !is.null(names(one))) {
      labels <- names(unlist(`names<-`(rep(list(one), count), labels)))
    }
    return(reshaped(found$values, list(names = labels)))
  }
  model <- simplify2array(`names<-`(list(one), labels[1L]), higher)
  last <- length(dim(model))
  reshaped(t(found$values), list(
    dim = as_dim(c(dim(model)[-last], count)),
    dimnames = if (!is.null(dimnames(model))) c(dimnames(model)[-last], list(labels))
  ))
}

# apply() of any function over the dimensions `kept`: the `result`, or the `reason` why not.
mapped_apply <- function(x, kept, FUN, frame) {
  # Base R shows a slice's attributes, and the result's, on an array with few slices. A matrix with
  # no labels gives neither any.
  extents <- dim(x)
  delayedAssign("like", small_array_like(x, replace(extents, kept, base::pmin(extents[kept], 2L))))
  is_bare <- length(extents) == 2L && length(kept) == 1L && is.null(dimnames(x))
  form <- NULL
  if (!is_bare) {
    base::apply(like, kept, function(slice) form <<- attributes(slice))
  }
  along <- c(kept, seq_along(extents)[-kept])
  count <- prod(extents[kept])
  shape <- list(dim = as_dim(c(count, length(x) / count)))
  all <- .Call(C_strided_view, x, 0, extents[along], strides_of(extents)[along], shape)
  found <- map_function(FUN, frame, count, function(ids) all[ids, , drop = FALSE], x, form)
  if (!is.null(found$reason)) {
    return(found)
  }
  one <- `attributes<-`(logical(found$size), found$form)
  model <- if (!is_bare || !is.null(attributes(one))) base::apply(like, kept, function(slice) one)
  list(result = reshaped(t(found$values), applied_shape(x, kept, found$size, model, names(one))))
}
