# Runs one body of a CudaMat definition. `.run` is list(kernel, dry), and `real` is "float" or
# "double".

holds_complex <- function(x) is.complex(borrow_buffer(x))

# The name of the body for these arrays.
cudamat_body <- function(kernel, arrays) {
  complex <- vapply(arrays, holds_complex, NA)
  name <- cudamat_bodies[[1L + complex[[1L]] + 2L * any(complex[-1L])]]
  if (!name %in% names(kernel$sections)) {
    stop_cuarray("argument", "'", kernel$name, "' needs a '", name, "' for these arguments")
  }
  name
}

# Each argument as an operand, except that a buffer stays one, to be changed in place.
cudamat_operands <- function(...) {
  values <- list(...)
  Map(function(x, name) if (is_buffer(x)) x else numeric_data(x, name), values, names(values))
}

cudamat_precision <- function(values) {
  if (works_in_floats(lapply(values, borrow_buffer))) "float" else "double"
}

cudamat_cast <- function(x, real, complex = holds_complex(x)) {
  cast(read_operand(x), floating_type(real == "float", complex), NULL)
}

# An array that a body may write to. A buffer's is its own memory.
writable_operand <- function(x, real) {
  if (!is_buffer(x)) {
    return(writable_argument(cudamat_cast(x, real)))
  }
  type <- floating_type(real == "float", holds_complex(x))
  if (buffer_type(x) != type) {
    stop_cuarray(
      "argument", "a buffer that is changed in place must be of type \"", type, "\" here, not \"",
      buffer_type(x), "\""
    )
  }
  borrow_buffer(writable_argument(x))
}

writable_zeros <- function(count, real, complex) {
  writable_argument(recycle(cudamat_cast(0, real, complex), count))
}

# The C function's `parameters`, the `values` that it is called with, and what those need first.
body_interface <- function(real, read, written, numbers, places) {
  pointers <- array_code(real, seq_along(c(read, written)))
  offsets <- sprintf("static_cast<long long>(in%d) - 1", length(numbers) + seq_along(places))
  # Places without names are those of CUDA_NArgsFkt, which gathers them and its inputs.
  if (length(places) > 0L && is.null(names(places))) {
    inputs <- sprintf("{{%s}}", toString(pointers[seq_along(places)]))
    return(list(
      structure = sprintf("struct CudaMatInputs { T* s[%d]; };", length(places)),
      setup = sprintf("const long long offsets[] = {%s};", toString(offsets)),
      parameters = c("CudaMatInputs f", "T* c", "const long long* idxArg"),
      values = c(inputs, pointers[[length(pointers)]], "offsets")
    ))
  }
  list(
    parameters = c(
      sprintf("const T* %s", names(read)), sprintf("T* %s", names(written)),
      sprintf("long long %s", names(places)),
      sprintf("%s %s", ifelse(names(numbers) == "N", "long long", "T"), names(numbers))
    ),
    values = c(pointers, offsets, sprintf("in%d", seq_along(numbers)))
  )
}

# Runs a body on `count` positions. It reads the arrays in `read` and may change those in `written`.
# It also sees the `numbers`, and the `places`, which are positions from 1 here and from 0 there.
run_body <- function(.run, body, real, count, read, written, numbers = NULL, places = NULL) {
  program <- cached_program(.run$kernel, paste(body, real), {
    interface <- body_interface(real, read, written, numbers, places)
    positions <- position_parameters(names(c(places, numbers)))
    sections <- as.list(.run$kernel$sections[body])
    user <- user_namespace(
      real, sections, interface$structure,
      statements_function(c(interface$parameters, positions), sections, body)
    )
    call <- sprintf("user::cuarray_body(%s);", toString(c(interface$values, names(positions))))
    types <- rep("double", length(c(numbers, places)))
    source <- program_source("program/c.h", types, c(interface$setup, call, "return 0;"), user)
    new_program(source, types, NULL, FALSE, sections = sections)
  })
  program$flags[["dry"]] <- .run$dry
  with_c_errors(program$sections, map_program(program, c(numbers, places), c(read, written), count))
}
