# What a row of the table of functions holds, and the methods that many rows share.

# The kinds of device object, in rising rank as in src/r/classes.cpp. A call goes to the method for
# the highest kind among its operands.
kind_classes <- c(
  array = "gpuArray", buffer = "gpuBuffer", sparse = "gpuSparse", blocks = "gpuBlocks",
  transposed = "gpuBlocksTransposed", batch = "gpuBatch"
)

# Rows for functions that R dispatches on. `...` names a method, or NULL, for each kind. By default
# a buffer does as an array, and blocks and batches refuse. The other columns:
#   home          The package that has the function, if it is not one of R's own.
#   intercepts    The package whose function of that name with_gpu() replaces, if not one of R's.
#   operands      The arguments that choose the device, in the order in which R evaluates them.
#   read          How a method reads a buffer: one of `buffer_readers`.
#   quick         The short path of the array's method, as a call of a routine in src/r/quick*.cpp
#                 without its prefix. It may stand in an `if`.
#   promises      Arguments that only the method may evaluate.
#   lazy          It is only recorded, and has no effect but its value.
#   adds          It adds or multiplies its operands, which must stay exact for 64-bit integers.
#   joins         Its result has the values of the operands in `...`.
#   slices        apply() runs it on all slices at once: TRUE, or the one argument that it may have.
#   kernel        How a kernel written in R translates it.
#   keeps_sparse  A sparse block need not be made dense for it.
#   takes_dist    The array's method is also that of a "dist" object on the device.
#   on_host       The manual does not list it as running on the device.
#   converts      Its download is explicit where the user wrote the call.
#   after         For a mask with no operands, the function that is given its value and its frame.
#   plain         What the exported function does with plain data, if not call R's own.
rows <- function(names, ..., generic = TRUE, is_mask = FALSE) {
  given <- list(...)
  is_kind <- names(given) %in% names(kind_classes)
  methods <- if (generic && !is_mask) {
    list(blocks = refuse_call, transposed = refuse_call, batch = refuse_call)
  }
  methods <- utils::modifyList(as.list(methods), given[is_kind])
  sapply(names, simplify = FALSE, function(name) {
    row <- c(list(name = name, is_mask = is_mask), given[!is_kind])
    row$methods <- reading_methods(methods, row)
    bits <- c(names(kind_classes) %in% names(row$methods), isTRUE(row$takes_dist))
    row$kinds <- as.integer(sum(2^(which(bits) - 1)))
    row
  })
}

# Rows for functions that R does not dispatch on all of `operands`, which cuarray therefore masks.
# A kind with no method is left to R's own code.
masks <- function(names, operands, ...) rows(names, operands = operands, ..., is_mask = TRUE)

home_package <- function(name) {
  for (package in c("base", "stats", "utils", "graphics", "grDevices")) {
    if (!is.null(asNamespace(package)[[name]])) {
      return(package)
    }
  }
  "base"
}

home_function <- function(name) baseenv()[[name]] %or% asNamespace(home_package(name))[[name]]

rows_with <- function(column) {
  state$rows_with[[column]] %or% {
    has <- unlist(eapply(function_table, function(row) !isFALSE(row[[column]] %or% FALSE)))
    state$rows_with[[column]] <- names(has)[has]
  }
}

buffer_readers <- list(
  contents = quote(buffer_contents),
  # For a result that is computed at once.
  borrowed = quote(borrow_buffer),
  # For a result that no rounding changes.
  unrounded = quote(function(x) .Call(C_borrow_rounded, x))
)

# Marks a method that takes its arguments as they come, as those given for buffers do.
taking_buffers <- function(method) structure(method, takes_buffers = TRUE)

reading_methods <- function(methods, row) {
  for (kind in setdiff(names(methods), "buffer")) {
    method <- methods[[kind]]
    if (identical(method, refuse_call)) {
      methods[[kind]] <- refusal(kind, row$name)
    } else if (is.null(attr(method, "takes_buffers"))) {
      methods[[kind]] <- reading_buffers(method, row)
    }
  }
  if (!is.null(row$quick)) {
    body(methods$array) <- call("{", quick_step(row), body(methods$array))
  }
  if (is.null(methods$buffer)) {
    methods$buffer <- methods$array
  }
  methods
}

# Code that ends a call if the row's short path takes it. `refer` gives code for one of our names.
quick_step <- function(row, refer = as.name) {
  routine_call <- function(code) {
    if (identical(code[[1L]], quote(`if`))) {
      return(call("if", code[[2L]], routine_call(code[[3L]])))
    }
    as.call(c(quote(.Call), refer(paste0("C_quick_", code[[1L]])), as.list(code)[-1L]))
  }
  if (!is.null(row$quick)) {
    names <- list(.Generic = row$name, state = refer("state"))
    code <- do.call(substitute, list(routine_call(row$quick), names))
    bquote(if (!is.null(.value <- .(code))) return(.value))
  }
}

# A method that first reads those of its arguments that are buffers or 64-bit integers. What it
# makes of the latter must not be rounded later either.
reading_buffers <- function(method, row) {
  arguments <- setdiff(names(formals(method)), c("...", row$promises))
  reader <- buffer_readers[[row$read %or% "contents"]]
  marking <- function(x) {
    bquote(if (.Call(C_any_exact_integers, list(.(x)))) on.exit(.Call(C_keep_exact, returnValue())))
  }
  steps <- lapply(lapply(arguments, as.name), function(x) {
    bquote(
      if (!missing(.(x)) && is.object(.(x)) && .Call(C_is_packed_or_exact, .(x))) {
        .(x) <- read_operand(.(x), .(reader))
        .(marking(x))
      }
    )
  })
  if (isTRUE(row$joins)) {
    steps <- c(steps, marking(quote(...)))
  }
  if (length(steps) == 0L) {
    return(method)
  }
  if (isTRUE(row$adds)) {
    summed <- lapply(row$operands %or% arguments[[1L]], given_value)
    steps <- c(steps, bquote(splice = TRUE, {
      if (.Call(C_any_exact_integers, list(..(summed)))) {
        require_exact_totals(.Generic, arguments_given(environment(), .(arguments)))
      }
    }))
  }
  body(method) <- as.call(c(as.name("{"), steps, body(method)))
  method
}

# Code for an argument's value, which is NULL if it is missing.
given_value <- function(name) {
  if (name == "...") quote(...) else bquote(if (!missing(.(as.name(name)))) .(as.name(name)))
}

arguments_given <- function(frame, names) {
  dots <- if (exists("...", frame, inherits = FALSE)) eval(quote(list(...)), frame)
  c(given_arguments(names, frame), dots)
}

any_on_device <- function(values) !is.null(.Call(C_leading_kind, values, -1L))

# Stands in the table for each kind's own refusal.
refuse_call <- function(...) NULL

refusal <- function(kind, name) {
  label <- paste0("'", name, "'")
  switch(
    kind,
    sparse = function(...) refuse_sparse(label),
    blocks = function(...) refuse_blocks(label),
    transposed = refuse_transposed,
    batch = function(...) refuse_batch(label)
  )
}

call_again <- function(...) call_with(home_function(.Generic), lapply(list(...), read_operand))

call_on_host <- function(...) {
  values <- read_together(list(...), .Generic, identity)
  call_as_written(.Generic, values, as.list(substitute(list(...)))[-1L])
}

on_dense <- function(x, ...) home_function(.Generic)(as_dense(x), ...)

via_matrix_package <- function(...) {
  on_host(.Generic, ..., .function = getExportedValue("Matrix", .Generic))
}
