# sapply() and vapply() in with_gpu(), which map a pure function of many elements.

# The arguments of sapply() or vapply(), if recording its function is likely to pay. Further ones
# may be code that is not to be evaluated.
mapped_values <- function(frame) {
  X <- frame$X
  is_usual <- is_operand(X) && length(X) >= max(state$min_size / 100, 2) &&
    length(eval(quote(substitute(list(...))), frame)) == 1L && isTRUE(frame$USE.NAMES) &&
    isTRUE(get0("simplify", frame, inherits = FALSE, ifnotfound = TRUE)) && is.function(frame$FUN)
  uses <- if (is_usual) purity_of(frame$FUN)
  if (is_usual && is.null(uses$reason) && max(length(X), uses$longest) >= state$min_size) {
    list(X, frame$FUN, frame$FUN.VALUE)
  }
}

# `model` is vapply()'s FUN.VALUE.
scope_sapply <- function(X, FUN, model) {
  found <- mapped_elements(X, FUN, NULL)
  types <- c("logical", "integer", "double")
  fits <- is.null(model) || isTRUE(
    is.null(dim(model)) && length(model) == found$size &&
      match(typeof(found$values), types) <= match(typeof(model), types)
  )
  if (!is.null(found$reason) || !fits) {
    stop_cuarray("argument", found$reason %or% "the results are not like 'FUN.VALUE'")
  }
  if (!is.null(model)) {
    found$values <- cast(found$values, typeof(model))
    found$form <- if (found$size > 1L) list(names = names(model) %or% found$form$names)
  }
  simplified(found, names(X), FALSE)
}
