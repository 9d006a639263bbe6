# The first line that is printed for a device object. `...` describes its shape.
device_heading <- function(x, class, ...) {
  paste0("<", class, ": ", ..., ", ", gpu_type(x), ", on ", .Call(C_describe_backend)$backend, ">")
}

array_heading <- function(x, class = "gpuArray") {
  device_heading(x, class, paste(describe_count(dim(x) %or% length(x)), collapse = " x "))
}

# The leading elements, rows or slices of x, at most `limit` elements if that is possible.
leading_part <- function(x, limit) {
  extents <- dim(x)
  if (length(extents) < 2L) {
    return(x[seq_len(limit), drop = FALSE])
  }
  # Columns are shown first, then rows, then slices.
  for (k in c(2L, 1L, seq_along(extents)[-(1:2)])) {
    extents[[k]] <- max(min(extents[[k]], limit), 1L)
    limit <- limit %/% extents[[k]]
  }
  call_with(`[`, c(list(x), lapply(extents, seq_len), drop = FALSE))
}

print_values <- function(x, ..., max = NULL) {
  limit <- max %or% getOption("max.print", 99999L)
  shown <- if (length(x) > limit) leading_part(x, limit) else x
  print(as_host(shown), ..., max = base::max(length(shown), limit))
  if (length(shown) < length(x)) {
    cat(
      " [ reached getOption(\"max.print\") -- omitted", describe_count(length(x) - length(shown)),
      "entries ]\n"
    )
  }
}

#' @export
print.gpuArray <- function(x, ...) {
  if (is_operand(x)) {
    writeLines(array_heading(x))
    print_values(x, ...)
  } else {
    print(as_host(x), ...)
  }
  invisible(x)
}

#' @importFrom utils str
#' @export
str.gpuArray <- function(object, ..., give.attr = TRUE, indent.str = " ") {
  if (!is_operand(object)) {
    return(str(as_host(object), ..., give.attr = give.attr, indent.str = indent.str))
  }
  first <- as_host(reshaped(object)[seq_len(min(length(object), 100L))])
  line <- utils::capture.output(str(first, ...))[[1L]]
  extents <- dim(object) %or% length(object)
  ranges <- paste(
    paste0(ifelse(extents > 1, "1:", ""), describe_count(extents), ifelse(extents == 0, " ", "")),
    collapse = ", "
  )
  if (is.array(object) || length(object) > length(first)) {
    line <- sub("^( [a-z]+) ?(\\[1:[0-9]+\\] |\\(0\\) )?", paste0("\\1 [", ranges, "] "), line)
  }
  cat(
    " gpuArray (", gpu_type(object), ", ", .Call(C_describe_backend)$backend, ")", line, "\n",
    sep = ""
  )
  attributes <- if (give.attr) plain_attributes(object)
  for (name in setdiff(names(attributes), "dim")) {
    cat(indent.str, "- attr(*, \"", name, "\")=", sep = "")
    str(attributes[[name]], indent.str = paste(indent.str, ".."))
  }
  invisible()
}
