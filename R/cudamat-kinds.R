# The functions that CudaMat's kinds stand for. R/cudamat-bodies.R describes `.run`.

# The extents after each array is repeated along its dimensions of extent 1, with the attributes of
# the result and each array's own positions.
expanded_shape <- function(arrays) {
  shapes <- lapply(arrays, function(x) dim(x) %or% length(x))
  rank <- max(lengths(shapes))
  shapes <- lapply(shapes, function(shape) c(shape, rep(1L, rank))[seq_len(rank)])
  extents <- Reduce(function(a, b) ifelse(a == 1L, b, a), shapes)
  if (!all(vapply(shapes, function(shape) all(shape == extents | shape == 1L), NA))) {
    stop_cuarray(
      "shape", "non-conformable arrays: ",
      paste(vapply(arrays, describe_shape, ""), collapse = " and ")
    )
  }
  whole <- Find(function(x) length(x) == prod(extents) && max(length(dim(x)), 1L) == rank, arrays)
  list(
    count = prod(extents),
    attributes = if (is.null(whole)) list(dim = as_dim(extents)) else shape_attributes(whole),
    places = lapply(shapes, function(shape) {
      strides <- strides_of(shape) * (shape != 1L)
      .Call(C_strided_view, iota(prod(shape)), 0, extents, strides, NULL)
    })
  )
}

# The kinds that read `a`, and perhaps some numbers, and fill a new `c`.
map_by_body <- function(.run, a, complex, numbers = NULL) {
  a <- cudamat_operands(a = a)
  real <- cudamat_precision(a)
  out <- writable_zeros(length(a$a), real, complex)
  read <- lapply(a, cudamat_cast, real)
  run_body(.run, cudamat_body(.run$kernel, a), real, length(out), read, list(c = out), numbers)
  reshaped(out, shape_attributes(a$a))
}

check_constant <- function(b, complex) {
  if (!is_single_number(b) || (!complex && holds_complex(b))) {
    stop_cuarray(
      "argument", "'b' must be one ", if (!complex) "real ", "number, not ", describe_value(b)
    )
  }
  b <- as.vector(as_host(b))
  if (complex) list(br = as.double(Re(b)), bi = as.double(Im(b))) else list(b = as.double(b))
}

binary_kind <- function(.run, a, b) {
  arrays <- cudamat_operands(a = a, b = b)
  real <- cudamat_precision(arrays)
  shape <- expanded_shape(arrays)
  out <- writable_zeros(shape$count, real, holds_complex(a) || holds_complex(b))
  run_body(
    .run, cudamat_body(.run$kernel, arrays), real, shape$count, lapply(arrays, cudamat_cast, real),
    list(c = out), places = `names<-`(shape$places, c("idxA", "idxB"))
  )
  reshaped(out, shape$attributes)
}

many_arguments_kind <- function(.run, ...) {
  arrays <- cudamat_operands(...)
  real <- cudamat_precision(arrays)
  shape <- expanded_shape(arrays)
  body <- cudamat_body(.run$kernel, arrays)
  out <- writable_zeros(shape$count, real, any(vapply(arrays, holds_complex, NA)))
  written <- c(lapply(arrays, writable_operand, real), list(c = out))
  run_body(.run, body, real, shape$count, NULL, written, places = unname(shape$places))
  list(a = written_argument(arrays[[1L]], written[[1L]]), c = reshaped(out, shape$attributes))
}

three_extents <- function(values, name, filler) {
  values <- check_sizes(values, name)
  if (length(values) > 3L) {
    stop_cuarray("shape", "'", name, "' can have up to three dimensions, not ", length(values))
  }
  c(values, rep(filler, 3L))[1:3]
}

# The positions in x of a block, which must lie within it.
block_places <- function(x, name, size, offset) {
  extents <- three_extents(dim(x) %or% length(x), name, 1)
  if (any(offset + size > extents)) {
    stop_cuarray(
      "shape", "a block of ", paste(size, collapse = " x "), " at offsets ", toString(offset),
      " does not fit '", name, "' of ", describe_shape(x)
    )
  }
  strides <- strides_of(extents)
  .Call(C_strided_view, iota(length(x)), sum(offset * strides), size, strides, NULL)
}

block_coordinates <- function(size) {
  lapply(c(x = 1L, y = 2L, z = 3L), function(k) broadcast(iota(size[[k]]), size, k, NULL))
}

block_filling_kind <- function(.run, c, b, size, offset = 0) {
  target <- cudamat_operands(c = c)
  real <- cudamat_precision(target)
  size <- three_extents(size, "size", 1)
  places <- block_coordinates(size)
  places$idd <- block_places(target$c, "c", size, three_extents(offset, "offset", 0))
  body <- cudamat_body(.run$kernel, target)
  written <- lapply(target, writable_operand, real)
  run_body(.run, body, real, prod(size), NULL, written, check_constant(b, TRUE), places)
  written_argument(target$c, written$c)
}

# `c` has the values of `a` written to it, so both must be real or both complex.
check_destination <- function(arrays) {
  if (holds_complex(arrays$a) != holds_complex(arrays$c)) {
    stop_cuarray("argument", "'a' and 'c' must both be real, or both be complex")
  }
}

block_copying_kind <- function(.run, a, size, offset = 0, c = NULL, to = 0) {
  a <- cudamat_operands(a = a)$a
  shape <- list(dim = if (length(size) > 1L) as_dim(check_sizes(size, "size")))
  size <- three_extents(size, "size", 1)
  zero <- cudamat_cast(0, cudamat_precision(list(a)), holds_complex(a))
  arrays <- cudamat_operands(a = a, c = c %or% .Call(C_recycle_array, zero, prod(size), shape))
  real <- cudamat_precision(arrays)
  check_destination(arrays)
  places <- block_coordinates(size)
  places$ids <- block_places(a, "a", size, three_extents(offset, "offset", 0))
  places$idd <- block_places(arrays$c, "c", size, three_extents(to, "to", 0))
  body <- cudamat_body(.run$kernel, arrays["a"])
  # The source is held first, so that a buffer that is also the destination is read as it was.
  read <- list(a = cudamat_cast(a, real))
  written <- list(c = writable_operand(arrays$c, real))
  run_body(.run, body, real, prod(size), read, written, places = places)
  written_argument(arrays$c, written$c)
}

masked_kind <- function(.run, a, mask, c = NULL) {
  arrays <- cudamat_operands(
    a = a, c = c %or% vector(if (holds_complex(a)) "complex" else "double", 1L)
  )
  check_destination(arrays)
  real <- cudamat_precision(arrays)
  mask <- numeric_data(mask, "mask")
  if (length(mask) != length(arrays$a)) {
    stop_cuarray(
      "shape", "a 'mask' of ", describe_shape(mask), " does not fit 'a' of ", describe_shape(a)
    )
  }
  mask <- cast(mask, "logical", NULL)
  selected <- true_positions(mask & !is.na(mask))
  count <- length(selected)
  if (length(arrays$c) == 1L && !is_buffer(arrays$c)) {
    arrays$c <- recycle(arrays$c, count)
  }
  if (length(arrays$c) != count) {
    stop_cuarray(
      "shape", "'c' has ", describe_shape(arrays$c), ", but the mask selects ",
      describe_count(count)
    )
  }
  body <- cudamat_body(.run$kernel, arrays["a"])
  written <- lapply(arrays, writable_operand, real)
  places <- list(idx = selected, mask_idx = iota(count))
  run_body(.run, body, real, count, NULL, written, list(N = as.double(length(mask))), places)
  Map(written_argument, arrays, written)
}

# A reduction's body as an expression in `a` and `b`.
combining_expression <- function(body) {
  body <- sub(";\\s*$", "", body)
  if (grepl("^\\s*\\w+\\s*$", body) && !trimws(body) %in% c("a", "b")) {
    paste0(body, "(a, b)")
  } else if (grepl("^\\s*[-+*&|<>=]+\\s*$", body)) {
    paste("a", body, "b")
  } else {
    body
  }
}

reducing_kind <- function(complex, locates) {
  function(.run, a, mask = NULL, margin = NULL) {
    kernel <- .run$kernel
    a <- kernel_operands(list(a = a))
    if (is.complex(a$a) && !complex) {
      stop_cuarray("argument", "'a' must be real; CUDA_PartRedMaskCpx reduces complex values")
    }
    # The kind fixes the type, so there is one body, in whichever place it was given.
    name <- names(kernel$sections)[[if (complex) length(kernel$sections) else 1L]]
    type <- generic_type(c(a, if (complex) 0i else 0))
    program <- cached_program(kernel, type, {
      sections <- `names<-`(c("x", combining_expression(kernel$sections[[name]])), c("map", name))
      definition <- list(
        inputs = c(x = "T"), type = "T", sections = sections, fast = FALSE, compares = locates
      )
      reduction_program(definition, type, locates, name)
    })
    program$flags[["dry"]] <- .run$dry
    reduce_by_program(program, a, margin, mask, locates)[[1L + locates]]
  }
}

cudamat_kinds <- list(
  CUDA_UnaryFkt = function(.run, a) map_by_body(.run, a, FALSE),
  CUDA_BinaryFkt = binary_kind,
  CUDA_NArgsFkt = many_arguments_kind,
  CUDA_UnaryFktConst = function(.run, a, b) {
    map_by_body(.run, a, holds_complex(a), check_constant(b, FALSE))
  },
  CUDA_UnaryFktConstC = function(.run, a, b) map_by_body(.run, a, TRUE, check_constant(b, TRUE)),
  CUDA_3DAsgFkt = block_filling_kind,
  CUDA_3DFkt = block_copying_kind,
  CUDA_MaskIdx = masked_kind,
  CUDA_PartRedMask = reducing_kind(complex = FALSE, locates = FALSE),
  CUDA_PartRedMaskCpx = reducing_kind(complex = TRUE, locates = FALSE),
  CUDA_PartRedMaskIdx = reducing_kind(complex = FALSE, locates = TRUE)
)
