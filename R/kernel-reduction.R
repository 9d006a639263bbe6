#' Reductions written in C
#'
#' `gpu_reduction()` makes a summary function of your own, like `sum()` or `max()`, from two C
#' expressions: `map` computes a value for each element, and `combine` merges two values into one.
#' The function summarises a whole array, or its rows, columns or other margins.
#'
#' [gpu_kernel()] describes the types, and what the C code can use. **C code runs with your full
#' rights**, and nothing checks its memory accesses.
#'
#' @param map A C expression in the inputs, which gives one element's value.
#' @param combine A C expression in `a` and `b`. It must be associative and commutative, because the
#'   order of merging is unspecified, though the same in every run on one card.
#' @param identity The starting value, such as 0 for a sum: a number or a C expression. It is
#'   combined once into every result, and is the result if there are no elements.
#' @param inputs The arguments' names and types, as in `c(x = "double")`. Arguments are recycled.
#' @param type The type of the values and the result. `"T"` is that of the inputs declared `"T"`.
#' @inheritParams gpu_kernel
#' @return A function of the inputs and of these:
#'   \describe{
#'   \item{`margin = NULL`}{The dimensions to keep, by number or name, as in [apply()]. The result
#'   then stays on the device. With `NULL` it is one plain number.}
#'   \item{`mask = NULL`}{Logical values, recycled. Only elements where it is `TRUE` take part.}
#'   \item{`position = FALSE`}{If `TRUE`, the result is a list of `value` and `position`: as in
#'   [which.max()], the first index (in the array, row or column) with that value, or `NA` if there
#'   are no elements. `combine` must then give either `a` or `b`.}
#'   }
#' @examples
#' # In each column, the value over 10 that is farthest from 50: its distance and its row.
#' farthest <- gpu_reduction("fabs(x - y)", "max(a, b)", -Inf, c(x = "double", y = "double"))
#' x <- as_gpu(as.matrix(USArrests))
#' farthest(x, 50, margin = 2, mask = x > 10, position = TRUE)
#' @export
gpu_reduction <- function(
  map,
  combine,
  identity,
  inputs = c(x = "double"),
  type = "double",
  preamble = NULL,
  fast = FALSE
) {
  options <- list(margin = NULL, mask = NULL, position = FALSE)
  inputs <- check_declarations(inputs, "inputs", taken = names(options))
  if (length(type) != 1L) {
    stop_cuarray("argument", "'type' must be one type, not ", describe_value(type))
  }
  type <- check_declarations(c(value = unname(type)), "type")[[1L]]
  sections <- c(
    preamble = check_code(preamble, "preamble", TRUE), map = check_code(map, "map"),
    combine = check_code(combine, "combine"),
    identity = if (is.character(identity)) check_code(identity, "identity")
  )
  if (!is.character(identity) && !is_single_number(identity)) {
    stop_cuarray(
      "argument", "'identity' must be a number or C code, not ", describe_value(identity)
    )
  }
  kernel_function(
    "reduction",
    c(required_formals(names(inputs)), options),
    inputs = inputs,
    type = type,
    sections = sections,
    identity = if (!is.character(identity)) as.vector(as_host(identity)),
    fast = check_flag(fast, "fast")
  )
}

# Infinities are the identities of min() and max(), for integers too.
identity_input <- function(identity, type) {
  if (type %in% c("logical", "integer") && isTRUE(is.infinite(identity))) {
    sign(Re(identity)) * .Machine$integer.max
  } else {
    identity %or% 0
  }
}

# `combining` names the section that combines two values, or that tells whether `a` beats `b` if the
# definition `compares`. The last inputs are the identity and the mask. With no identity, the result
# of no elements is NA.
reduction_program <- function(definition, generic, locates, combining = "combine") {
  inputs <- with_generic(definition$inputs, generic)
  type <- with_generic(definition$type, generic)
  item <- c_element_types[[type]]
  sections <- as.list(definition$sections)
  positions <- position_parameters(names(inputs))
  in_c <- !is.null(sections$identity)
  compares <- isTRUE(definition$compares)
  parameters <- c(paste(c_element_types[inputs], names(inputs)), positions)
  user <- user_namespace(
    generic, sections, expression_function(item, "map", parameters, sections),
    expression_function(
      if (compares) "bool" else item, combining, paste(item, c("a", "b")), sections
    ),
    if (in_c) expression_function(item, "identity", NULL, sections)
  )
  members <- c(
    paste0("using Item = ", item, ";"),
    "using Outcome = Entry<Item>;",
    sprintf("static constexpr bool kLocates = %s;", tolower(locates)),
    sprintf(
      "static constexpr bool kHasIdentity = %s;", tolower(in_c || !is.null(definition$identity))
    ),
    sprintf(
      "static Item combine(Item a, Item b) { return user::cuarray_%s%s; }", combining,
      if (compares) "(b, a) ? b : a" else "(a, b)"
    )
  )
  values <- c(paste0("in", seq_along(inputs)), names(positions))
  identity <- if (in_c) "user::cuarray_identity()" else paste0("in", length(inputs) + 1L)
  statements <- c(
    sprintf("bool kept = in%1$d != 0 && !is_missing(in%1$d);", length(inputs) + 2L),
    # No comparison says where NA ranks, so it is passed over, as by which.max().
    if (compares) "kept = kept && !is_missing(in1);",
    sprintf("return {kept ? user::cuarray_map(%s) : Item{}, kept, %s};", toString(values), identity)
  )
  types <- c(inputs, if (type == "logical") "integer" else type, "logical")
  wide <- if (type %in% c("complex", "cfloat")) "complex" else "double"
  source <- program_source("program/c.h", types, statements, user, members)
  program <- new_program(source, types, wide, definition$fast, sections = sections)
  c(program, list(type = type, identity = identity_input(definition$identity, type)))
}

check_margin <- function(margin, attributes) {
  margin <- as_host(margin)
  kept <- margin_numbers(margin, attributes$dim, attributes$dimnames)
  if (is.null(kept)) {
    stop_cuarray(
      "shape", "'margin' ", describe_value(margin), " does not name dimensions of an array with ",
      length(attributes$dim), " of them"
    )
  }
  kept
}

# The inputs as an [inner, length, outer] `layout`, and the `attributes` of the result.
reduction_layout <- function(inputs, shape, margin) {
  if (is.null(margin)) {
    return(list(inputs = inputs, layout = c(1, shape$count, 1)))
  }
  kept <- check_margin(margin, shape$attributes)
  extents <- unname(shape$attributes$dim)
  labels <- shape$attributes$dimnames[kept]
  across <- seq_along(extents)[-kept]
  # Slices that span neighbouring dimensions are reduced where they lie.
  in_place <- length(across) > 0L && !is.unsorted(kept) && all(diff(across) == 1L)
  leading <- in_place & kept < min(across, Inf)
  if (!in_place) {
    inputs <- lapply(inputs, function(x) {
      if (length(x) == 1L) {
        return(x)
      }
      contiguous_slices(.Call(C_recycle_array, x, shape$count, list(dim = extents)), kept)
    })
  }
  list(
    inputs = inputs,
    layout = c(prod(extents[kept[leading]]), prod(extents[across]), prod(extents[kept[!leading]])),
    attributes = if (length(kept) == 1L) {
      list(names = bare_labels(labels[[1L]]))
    } else {
      list(dim = extents[kept], dimnames = labels_or_null(labels))
    }
  )
}

# A list of the `value`, and of the `position` if the program locates it.
reduce_by_program <- function(program, values, margin, mask, locates) {
  shape <- recycled_shape(values)
  mask <- numeric_data(mask %or% TRUE, "mask")
  misshapen <- !is.null(dim(mask)) &&
    !is.null(shape$attributes$dim) &&
    !identical(as.vector(dim(mask)), as.vector(shape$attributes$dim))
  if (misshapen || (shape$count > 0 && !isTRUE(shape$count %% length(mask) == 0))) {
    stop_cuarray("shape", "a 'mask' of ", describe_shape(mask), " does not fit the inputs")
  }
  plan <- reduction_layout(c(values, list(program$identity, mask)), shape, margin)
  # A slice's first element brings in the identity, so an empty slice gets one that is masked.
  if (plan$layout[[2L]] == 0) {
    plan$layout[[2L]] <- 1
    plan$inputs <- c(rep(list(0), length(values)), list(program$identity, FALSE))
  }
  width <- 1L + locates
  folded <- with_c_errors(
    program$sections, .Call(C_fold_program, program, plan$inputs, plan$layout, width)
  )
  part <- function(offset, type) {
    values <- .Call(C_strided_view, folded, offset, length(folded) / width, width, NULL)
    values <- cast(values, type, plan$attributes)
    if (is.null(margin) && !program$flags[["dry"]]) values[[1L]] else values
  }
  position <- if (locates) part(1, position_type(plan$layout[[2L]]))
  list(value = part(0, program$type), position = position)
}

run_reduction <- function(kernel, given) {
  values <- required_operands(given, names(kernel$inputs))
  generic <- check_input_types(values, kernel$inputs)
  locates <- check_flag(given[["position"]] %or% FALSE, "position")
  program <- cached_program(
    kernel, paste(generic, locates), reduction_program(kernel, generic, locates)
  )
  result <- reduce_by_program(program, values, given[["margin"]], given[["mask"]], locates)
  if (locates) result else result$value
}
