# The engine's routines take a result's attributes as a named list, and leave out NULL entries.

plain_attributes <- function(x) {
  all <- attributes(x)
  all$class <- NULL
  if (length(all) > 0L) all
}

array_is_vector <- function(x, mode = "any") {
  is_array(x) && length(foreign_classes(x)) == 0L && is.vector(vector(typeof(x)), mode) &&
    all(names(plain_attributes(x)) == "names")
}

shape_attributes <- function(x) {
  if (is.null(dim(x))) list(names = names(x)) else list(dim = dim(x), dimnames = dimnames(x))
}

# Attributes that say nothing about shape.
other_attributes <- function(x) {
  all <- attributes(x)
  all[!names(all) %in% c("class", "dim", "dimnames", "names")]
}

# Dimnames as `dimnames<-` keeps them.
labels_or_null <- function(labels) if (any(lengths(labels) > 0L) || !is.null(names(labels))) labels

# Labels as `names<-` and subscripts leave them. In dimnames they may have names of their own, as
# those from sapply() do.
bare_labels <- function(labels) as.vector(labels)

require_matrix_labels <- function(value) {
  if (!is.null(value) && (!is.list(value) || length(value) != 2L)) {
    stop_cuarray("shape", "'dimnames' must be NULL or a list of two, not ", describe_value(value))
  }
}

# Extents as R stores them.
as_dim <- function(extents) {
  if (any(extents > .Machine$integer.max)) {
    stop_cuarray(
      "memory", "cannot make an array with dimensions ",
      paste(describe_count(extents), collapse = " x "), ": R's limit for each is 2^31 - 1"
    )
  }
  storage.mode(extents) <- "integer"
  extents
}

# x's values on the device, with other attributes.
reshaped <- function(x, attributes = NULL) .Call(C_with_attributes, x, attributes)

cast <- function(x, type, attributes = plain_attributes(x)) .Call(C_cast, x, type, attributes)

# A vector as the one-column matrix that as.matrix() makes.
as_column_matrix <- function(x) {
  if (is.matrix(x)) {
    return(x)
  }
  if (is_blocks(x)) {
    return(map_blocks("as_column_matrix", x))
  }
  labels <- if (!is.null(names(x))) list(names(x), NULL)
  reshaped(x, list(dim = as_dim(c(length(x), 1L)), dimnames = labels))
}

# A matrix with its columns in the order of `wanted`, the names of another table's. Where either has
# no names, columns go by position.
with_columns_of <- function(x, wanted, name, other) {
  given <- colnames(x)
  if (is.null(given) || is.null(wanted) || identical(given, wanted)) {
    return(x)
  }
  order <- base::match(wanted, given)
  if (anyNA(order) || anyDuplicated(order) > 0L) {
    stop_cuarray(
      "shape", "the columns of '", name, "' (", toString(given, 60L), ") are not those of '", other,
      "' (", toString(wanted, 60L), "): use unname() to go by position"
    )
  }
  x[, order, drop = FALSE]
}

# Values as a double matrix with no labels.
bare_matrix <- function(x) cast(x, "double", list(dim = c(NROW(x), NCOL(x))))

# One element of x's type, on which base R shows its result type or raises its error for that type.
scalar_prototype <- function(x) {
  if (is_array(x) && is.atomic(x)) as.vector(1L, typeof(x)) else x
}

# R sets these attributes itself, without touching the values. The methods class its errors, and
# make the class follow the shape.

#' @export
`dim<-.gpuArray` <- function(x, value) {
  x <- with_error_class("shape", NextMethod())
  if (is_operand(x)) `oldClass<-`(x, .Call(C_array_class_for, x)) else x
}

#' @export
`dimnames<-.gpuArray` <- function(x, value) with_error_class("shape", NextMethod())

#' @export
`names<-.gpuArray` <- function(x, value) with_error_class("shape", NextMethod())
