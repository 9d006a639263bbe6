# Tests leave the user's kernel cache alone, and use two threads unless told otherwise.
if (!nzchar(Sys.getenv("CUARRAY_CACHE_DIR"))) {
  Sys.setenv(CUARRAY_CACHE_DIR = file.path(tempdir(), "kernels"))
}
if (!nzchar(Sys.getenv("CUARRAY_THREADS"))) {
  Sys.setenv(CUARRAY_THREADS = "2")
}
invisible(suppressMessages(gpu_info()))
