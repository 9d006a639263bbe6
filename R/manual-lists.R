# The parts of the manual that are generated from the code.

# The aliases by which R's help finds each S4 method.
method_aliases <- function() {
  home <- topenv()
  topics <- lapply(getGenerics(home)@.Data, function(name) {
    signatures <- findMethods(name, where = home)@signatures
    paste0(name, ",", vapply(signatures, paste, "", collapse = ","), "-method")
  })
  paste0("\\alias{", gsub("%", "\\%", sort(unlist(topics), method = "radix"), fixed = TRUE), "}")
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

device_functions <- function() {
  on_device <- Filter(function(row) !is.null(row$methods$array) && !isTRUE(row$on_host), table_rows())
  sort(names(on_device), method = "radix")
}

device_function_lists <- function() {
  names <- device_functions()
  unlist(lapply(c("base", "stats", "utils"), function(package) {
    own <- intersect(names, getNamespaceExports(package))
    c(
      paste0("@section From package ", package, ":"),
      strwrap(paste0(toString(paste0("`", own, "`")), "."), 100L)
    )
  }))
}
