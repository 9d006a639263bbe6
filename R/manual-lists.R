# The parts of the manual that are generated from the code.

# The aliases by which R's help finds the S4 methods, and the masks that have no page of their own.
method_aliases <- function() {
  own_pages <- c("%in%", "match", "max.col", "order", "pmax", "pmin")
  is_listed <- function(row) row$is_mask && !identical(row$kernel, "distribution")
  topics <- c(setdiff(names(Filter(is_listed, table_rows())), own_pages), "show,gpuObject-method")
  paste0("\\alias{", gsub("%", "\\%", sort(topics, method = "radix"), fixed = TRUE), "}")
}

# The usage of the masks that one page describes: the distributions that are in this package.
usage_tags <- function(package) {
  is_listed <- function(name) identical(function_table[[name]]$kernel, "distribution")
  names <- intersect(Filter(is_listed, names(table_rows())), getNamespaceExports(package))
  usage <- vapply(names, function(name) {
    sub("^function ", name, sub("\\s*NULL$", "", deparse1(args(home_function(name)), "")))
  }, "")
  c(paste("@aliases", paste(names, collapse = " ")), "@usage", usage)
}

device_function_lists <- function() {
  runs_there <- function(row) !is.null(row$methods$array) && !isTRUE(row$on_host)
  listed <- Filter(runs_there, table_rows())
  listed <- listed[order(names(listed), method = "radix")]
  daggers <- strrep("\u2020", vapply(listed, `[[`, NA, "is_mask"))
  labels <- paste0("`", names(listed), "`", daggers)
  sections <- split(labels, vapply(listed, function(row) row$home %or% home_package(row$name), ""))
  unlist(Map(names(sections), sections, f = function(package, labels) {
    c(paste0("@section From package ", package, ":"), strwrap(paste0(toString(labels), "."), 100L))
  }))
}
