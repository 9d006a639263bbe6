# What all users' kernels share: the function that stands for one, its program, and its shape.

# A kernel is saved as its function, whose environment holds `.kernel`: an environment of `format`,
# `kind` and the arguments that defined it. So the function's call of run_kernel() is stored data.
kernel_format <- 1L

# No saved copy of this is identical to it, so a kernel that was saved is prepared afresh.
this_process <- new.env(parent = emptyenv())

kernel_function <- function(kind, arguments, ...) {
  kernel <- list2env(list(format = kernel_format, kind = kind, ...), parent = emptyenv())
  # An argument may be named `c`, `list` or `missing`, so the code holds the first two themselves.
  # It cannot hold the third: future, which reads the code for globals, fails on such a primitive.
  given <- lapply(setdiff(names(arguments), "..."), function(name) {
    entry <- as.call(c(list, `names<-`(list(as.name(name)), name)))
    bquote(if (base::missing(.(as.name(name)))) NULL else .(entry))
  })
  if ("..." %in% names(arguments)) {
    given <- c(given, quote(list(arguments = list(...))))
  }
  body <- call("run_kernel", quote(.kernel), as.call(c(c, given)))
  f <- as.function(c(arguments, body), envir = list2env(list(.kernel = kernel), parent = topenv()))
  `class<-`(f, c("gpuKernel", "function"))
}

required_formals <- function(names) {
  `names<-`(rep(list(substitute()), length(names)), names)
}

run_kernel <- function(kernel, given) {
  if (!identical(kernel$process, this_process)) {
    if (!identical(kernel$format, kernel_format)) {
      stop_cuarray("argument", "the kernel is damaged, or was saved by a newer cuarray")
    }
    kernel$prepared <- list()
    kernel$process <- this_process
  }
  switch(
    kernel$kind,
    R = run_r_kernel(kernel, given),
    C = run_c_kernel(kernel, given),
    reduction = run_reduction(kernel, given),
    CudaMat = run_cudamat(kernel, given),
    module = run_module_kernel(kernel, given)
  )
}

#' @export
print.gpuKernel <- function(x, ...) {
  kernel <- environment(x)$.kernel
  writeLines(paste0("<gpuKernel> (", toString(names(formals(x))), ")"))
  if (is.function(kernel$f)) {
    print(kernel$f, ...)
  } else {
    writeLines(c(kernel$comment, kernel$type_in_c, unlist(kernel$sections)))
  }
  invisible(x)
}

c_element_types <- c(
  logical = "int", integer = "int", float = "float", double = "double", cfloat = "CFloat",
  complex = "Complex"
)

single_types <- c(logical = "logical", integer = "integer", double = "float", complex = "cfloat")

# Whether some of the values are floats, and no array among them is of double precision.
works_in_floats <- function(values) {
  arrays <- Filter(function(x) length(x) != 1L || is.object(x), values)
  stay_single(vapply(arrays, type_of, ""))
}

# The C++ pointer to a program's array, by its 1-based number. The results follow the arrays.
array_code <- function(type, number) {
  sprintf("array_at<%s>(words, %d)", c_element_types[type], number - 1L)
}

# The struct that inst/kernels/program/basics.h describes. Its inputs are `in1`, `in2` and so on.
program_source <- function(headers, input_types, statements, user = NULL, members = NULL) {
  inputs <- sprintf(", %s in%d", c_element_types[input_types], seq_along(input_types))
  lines <- c(
    sprintf("#include \"%s\"", headers),
    user,
    "namespace cuarray::scalar {",
    "struct Program {",
    members %or% "using Outcome = int;",
    paste0(
      "static CUARRAY_INLINED Outcome run(const Word* words, long long position",
      paste(inputs, collapse = ""), ") {"
    ),
    statements,
    "}",
    "};",
    "}"
  )
  enc2utf8(paste(lines, collapse = "\n"))
}

# The engine reads the first four fields by position. `checks` are the messages of failures, and
# `sections` the user's pieces of C code.
new_program <- function(
  source,
  inputs,
  results,
  fast,
  checks = NULL,
  sections = NULL,
  loops = FALSE
) {
  flags <- c(
    fast, may_fail = length(checks) > 0L, unchecked = !is.null(sections), loops = loops, dry = FALSE
  )
  list(
    source = source, flags = flags, inputs = as.character(inputs), results = as.character(results),
    checks = checks, sections = sections
  )
}

# Gives the list of results.
map_program <- function(program, inputs, arrays, count, attributes = NULL, key = numeric()) {
  results <- .Call(C_map_program, program, inputs, arrays, count, attributes, key)
  if (!is.list(results)) {
    stop_cuarray(
      "argument", program$checks[[results[[2L]]]], " (at element ", describe_count(results[[1L]]),
      ")"
    )
  }
  results
}

kernel_operands <- function(given) {
  Map(numeric_data, given, names(given))
}

# The `count` of elements after recycling, and the `attributes` of the result.
recycled_shape <- function(values) .Call(C_recycled_shape, values)

# What a kernel may write to in place of x: a copy of an array, or a buffer itself.
writable_argument <- function(x) {
  if (!is_buffer(x)) {
    return(.Call(C_make_exclusive_buffer, reshaped(x)))
  }
  .Call(C_open_buffer, x)
  x
}

# What the caller gets for an argument, once its writable form has been written.
written_argument <- function(x, written) {
  if (is_buffer(x)) x else reshaped(written, plain_attributes(x))
}
