#' Using buffers from C++
#'
#' The header `<cuarray.h>` lets your C++ or CUDA code read and write matrices on the device. In a
#' package, add `LinkingTo: cuarray, Rcpp` and `Imports: cuarray, Rcpp`; for [Rcpp::sourceCpp()],
#' add `// [[Rcpp::depends(cuarray)]]`. The header needs only C++11, with no CUDA and no library to
#' link, and the compiled package keeps working with later releases of cuarray.
#'
#' `cuarray::Matrix<T>` is a [gpu_buffer()], for `T` an integer type of 8 to 64 bits, `float`,
#' `double`, or `std::complex` of either. Copies share their memory. Positions count from 0.
#'
#' | C++ | Does |
#' | --- | --- |
#' | `Matrix<T>(rows, cols)` | Makes a matrix of zeros. |
#' | `Matrix<T>(rows, cols, host)` | Copies column-major elements from a `const T*`. |
#' | `Matrix<T>(sexp)`, `Rcpp::as` | Shares a buffer, which must be of that type, or copies. |
#' | `Rcpp::wrap(m)`, `m.to_r()` | Gives the `gpuBuffer`, or a plain R matrix. |
#' | `Matrix<T>(eigen)`, `m.to_eigen()` | Copies from and to Eigen, if that is included first. |
#' | `m.rows()`, `m.cols()`, `m.size()` | The shape. |
#' | `m.view(rows, cols, offset)`, `m.copy()` | As `gpu_view()` and `gpu_copy()`. |
#' | `m.zero()`, `m.fill(value)` | Sets every element. |
#' | `m(i, j)`, `m[k]` | An element to read or assign. Each use is a checked transfer. |
#' | `m.copy_from(host)`, `m.copy_to(host)`, `m.to_vector()` | Copies all the elements. |
#' | `m.data()`, `m.const_data()` | The device pointer, for writing or for reading. |
#' | `cuarray::stream()` | The `cudaStream_t`, as a `void*`. |
#' | `cuarray::on_gpu()` | Whether pointers are the GPU's, and not the host's. |
#' | `cuarray::synchronize()` | Waits for the stream. |
#'
#' @section Your own kernels:
#' Launch them on `cuarray::stream()`, which orders them with cuarray's work; there is then no need
#' to wait. `data()` first moves the buffer to new memory if an earlier result still needs its
#' values. So take the pointers just before the launch, those for writing first, and take them
#' afresh once R code has run. A view's pointer is aligned only for its element type.
#'
#' ```cpp
#' // [[Rcpp::export]]
#' void double_all(cuarray::Matrix<float> m) {
#'   launch_doubling(m.data(), m.size(), static_cast<cudaStream_t>(cuarray::stream()));
#' }
#' ```
#'
#' @section Errors and threads:
#' A failure unwinds the C++ stack, and reaches R as a condition of class `cuarray_error`. That
#' needs a function that Rcpp exports, or one between `BEGIN_RCPP` and `END_RCPP`. Use the header
#' on R's main thread only.
#' @examples
#' system.file("include", "cuarray.h", package = "cuarray")
#' @name cuarray-header
NULL

# Called for the header, with a list of the data and the type.
buffer_for_client <- function(given) gpu_buffer(given[[1L]], type = given[[2L]])

# Rcpp looks for this name, to learn what the code that it generates for a client must include.
inlineCxxPlugin <- function(...) { # nolint: object_name_linter.
  Rcpp::Rcpp.plugin.maker(include.after = "#include <cuarray.h>", package = "cuarray")(...)
}
