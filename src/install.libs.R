# R's installer runs this here, once the code is compiled.
libraries <- file.path(R_PACKAGE_DIR, paste0("libs", R_ARCH))
dir.create(libraries, recursive = TRUE, showWarnings = FALSE)
library_file <- paste0("cuarray", SHLIB_EXT)
file.copy(Sys.glob(c(library_file, "symbols.rds")), libraries, overwrite = TRUE)

# An earlier build's kernels are used again if they can be, and so get a new date.
prebuild <- function() {
  message("compiling the GPU's general kernels, which takes a minute for each kind of card")
  started <- Sys.time() - 1
  loadNamespace("Rcpp")
  code <- dyn.load(normalizePath(library_file))
  on.exit(dyn.unload(code[["path"]]))
  problem <- .Call(code$prebuild, "../inst/kernels", "./cuarray-compiler", "prebuilt")
  if (nzchar(problem)) {
    stop(problem, call. = FALSE)
  }
  kernels <- list.files("prebuilt", full.names = TRUE)
  unlink(kernels[file.mtime(kernels) < started])
}

if (any(startsWith(readLines("Makevars"), "COMPILER = cuarray"))) {
  dir.create("prebuilt", showWarnings = FALSE)
  if (Sys.getenv("CUARRAY_PREBUILD") != "false") {
    prebuild()
  }
  file.copy(c("prebuilt", "cuarray-compiler"), libraries, recursive = TRUE)
}
