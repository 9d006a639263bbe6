# R's installer runs this here, once the code is compiled.
libraries <- file.path(R_PACKAGE_DIR, paste0("libs", R_ARCH))
dir.create(libraries, recursive = TRUE, showWarnings = FALSE)
library_file <- paste0("cuarray", SHLIB_EXT)
file.copy(Sys.glob(c(library_file, "symbols.rds")), libraries, overwrite = TRUE)

if (any(startsWith(readLines("Makevars"), "COMPILER = cuarray"))) {
  message("compiling the GPU's general kernels, which takes a minute for each kind of card")
  dir.create("prebuilt", showWarnings = FALSE)
  started <- Sys.time() - 1
  loadNamespace("Rcpp")
  code <- dyn.load(normalizePath(library_file))
  problem <- .Call(code$prebuild, "../inst/kernels", "./cuarray-compiler", "prebuilt")
  dyn.unload(code[["path"]])
  if (nzchar(problem)) {
    stop(problem, call. = FALSE)
  }
  # An earlier build's kernels were used again if they could be, and so have a new date.
  kernels <- list.files("prebuilt", full.names = TRUE)
  unlink(kernels[file.mtime(kernels) < started])
  file.copy(c("prebuilt", "cuarray-compiler"), libraries, recursive = TRUE)
}
