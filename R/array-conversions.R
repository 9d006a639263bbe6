# as.vector() and its kin, which give host data. They are explicit downloads in the user's own code.

convert <- function(x, ...) {
  name <- .Generic
  kept <- if (is_recorded(x) && is_real_operand(x)) convert_recorded(x, name, ...)
  if (!is.null(kept)) {
    return(kept)
  }
  if (!is_array(x)) {
    check_converting_caller(sys.parent(), x, name)
  }
  label <- if (name == "as.data.frame") deparse1(substitute(x))
  explicit <- fallback_policy() == "allow" || is_explicit_download(sys.nframe())
  x <- convert_on_host(numbers_to_convert(x, name), name, explicit)
  if (is.null(label)) home_function(name)(x, ...) else named_frame(x, label, ...)
}

# What the tape records stays on the device. This is NULL for a result that cannot.
convert_recorded <- function(x, name, mode = "any", ...) {
  switch(
    if (name == "as.vector") mode else name,
    any = reshaped(x),
    as.double = , numeric = , double = if (is.double(x)) reshaped(x) else cast(x, "double", NULL),
    as.integer = , integer = cast(x, "integer", NULL),
    as.logical = , logical = cast(x, "logical", NULL),
    as.matrix = as_column_matrix(x),
    as.array = if (is.array(x)) x else array(x, length(x), if (!is.null(names(x))) list(names(x))),
    as.list = , list = `names<-`(lapply(seq_along(x), function(k) x[[k]]), names(x))
  )
}

numbers_to_convert <- function(x, name) {
  if (is_sparse(x)) {
    as_dense(x)
  } else if (!is_buffer(x) || (name %in% c("as.character", "format") && holds_64_bits(x))) {
    x
  } else if (name == "as.double") {
    rounded_contents(x)
  } else {
    borrow_buffer(x)
  }
}

convert_on_host <- function(x, name, explicit) {
  # In with_gpu(), plain data may stay where it is.
  in_scope <- !is.null(state$min_size) && !isTRUE(state$is_operating)
  if (in_scope && is_array(x) && is_operand(x) && length(x) >= state$min_size) {
    return(scope_result(.Call(C_scope_operand, x)))
  }
  if (!explicit && fallback_policy() != "allow" && (!is.atomic(x) || .Call(C_is_resident, x))) {
    report_download(length(x), name)
  }
  as_host(x)
}

# as.data.frame() names a vector's column by the code that it was given.
named_frame <- function(x, .name, ...) {
  frame <- as.data.frame(x, ...)
  if (length(dim(x)) < 2L && identical(names(frame), "x")) {
    names(frame) <- .name
  }
  frame
}

# The method of as() for one class. S4 asks for a conversion that is not `strict` where an array may
# stand as it is.
coercion_to <- function(class) {
  force(class)
  function(from, to, strict = TRUE) {
    if (!strict && is_array(from) && is(from, class)) {
      return(from)
    }
    explicit <- !is_package_code(sys.frame(converting_frame(sys.parent())))
    dense <- is_sparse(from) && class == "matrix"
    as(convert_on_host(if (dense) as_dense(from) else from, "as", explicit), class)
  }
}

set_coercions <- function(from, classes, where) {
  for (class in classes) {
    for (own in from) {
      setMethod("coerce", list(own, class), coercion_to(class), where = where)
    }
  }
}
