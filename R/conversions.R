# as.vector() and its kin, which give host data. They are explicit downloads in the user's own code.

convert <- function(x, ...) {
  name <- .Generic
  if (!is_array(x)) {
    refuse_unreadable(sys.parent(), x, name)
  }
  label <- if (name == "as.data.frame") deparse1(substitute(x))
  explicit <- fallback_policy() == "allow" || is_asked_for(sys.nframe())
  x <- converted(numbers_to_convert(x, name), name, explicit)
  if (is.null(label)) home_function(name)(x, ...) else named_frame(x, label, ...)
}

numbers_to_convert <- function(x, name) {
  if (is_sparse(x)) {
    densified(x)
  } else if (!is_buffer(x) || (name %in% c("as.character", "format") && holds_64_bits(x))) {
    x
  } else if (name == "as.double") {
    rounded_contents(x)
  } else {
    borrowed(x)
  }
}

converted <- function(x, name, explicit) {
  if (!explicit && fallback_policy() != "allow" && (!is.atomic(x) || .Call(C_is_resident, x))) {
    report_download(length(x), name)
  }
  as_host(x)
}

# For the functions of R and of Matrix that convert an S4 object after they have misjudged it.
refuse_unreadable <- function(frame, x, name) {
  kind <- class(x)[[1L]]
  remedy <- if (is_buffer(x)) "as_gpu" else if (is_sparse(x)) "as.matrix" else "as_host"
  refuse_sprintf(frame, x, kind, remedy)
  # marginSums() puts the class of blocks on its result.
  if (is.atomic(x)) {
    stop_cuarray("argument", "this function does not take a ", kind, ": call as_host() first")
  }
  if (name == "as.vector" && isNamespaceLoaded("Matrix")) {
    restart_matrix_constructor(converting_frame(frame), x)
  }
}

# as.data.frame() names a vector's column by the code that it was given.
named_frame <- function(x, .name, ...) {
  frame <- as.data.frame(x, ...)
  if (length(dim(x)) < 2L && identical(names(frame), "x")) {
    names(frame) <- .name
  }
  frame
}

# The frame that wanted a conversion which this one called. It may have gone through as() or
# as.vector(), or have handed the conversion to lapply() or its kin.
converting_frame <- function(frame, name = "as.vector") {
  parents <- sys.parents()
  applied <- FALSE
  while (frame > 0L) {
    f <- sys.function(frame)
    applied <- runs_r_itself(frame) &&
      (applied || identical(get0("FUN", sys.frame(frame), inherits = FALSE), home_function(name)))
    if (!applied && !identical(f, base::as.vector) && !identical(f, methods::as)) {
      break
    }
    frame <- parents[[frame]]
  }
  frame
}

# Whether a download is for printing, or for a conversion that the user wrote. That is one whose
# method has one of these frames, and whose caller is in no package.
is_asked_for <- function(frames = seq_len(sys.nframe())) {
  generic_of <- function(frame) get0(".Generic", sys.frame(frame), inherits = FALSE) %or% ""
  is_users <- function(frame) {
    name <- generic_of(frame)
    is_conversion <- nzchar(name) && isTRUE(function_table[[name]]$converts)
    is_conversion && !is_package_code(sys.frame(converting_frame(sys.parents()[[frame]], name)))
  }
  any(vapply(seq_len(sys.nframe()), generic_of, "") %in% c("print", "show", "str")) ||
    any(vapply(frames, is_users, NA))
}

# A package's tests run in a copy of its namespace, and count as a user's code.
is_package_code <- function(frame) {
  home <- topenv(frame)
  isNamespace(home) && identical(home, .getNamespace(environmentName(home)))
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
    as(converted(if (dense) densified(from) else from, "as", explicit), class)
  }
}

set_coercions <- function(from, classes, where) {
  for (class in classes) {
    for (own in from) {
      setMethod("coerce", list(own, class), coercion_to(class), where = where)
    }
  }
}
