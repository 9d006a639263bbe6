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

# R's functions that have a method of ours, or that we mask, except those that give host data.
device_functions <- function() {
  home <- topenv()
  s3 <- sub("[.]gpuArray$", "", ls(home, pattern = "[.]gpuArray$"))
  names <- c(getGenerics(home)@.Data, s3, getNamespaceExports(home))
  members <- lapply(names, function(name) {
    if (isGroup(name, where = home)) getGroupMembers(name, recursive = TRUE) else name
  })
  names <- c(unlist(members), getGroupMembers("Math2"))
  on_host <- grepl("^as[.]", names) | names %in% c("I", "format", "print", "str")
  sort(unique(names[!on_host]), method = "radix")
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
