#include "cuda/blas.h"

#include <algorithm>

#include "cuda/deep_product.h"
#include "cuda/emulation.h"
#include "cuda/libraries.h"
#include "cuda/small_product.h"
#include "cuda/tall_product.h"
#include "cuda/transpose_triangle.h"

namespace cuarray::cuda {
namespace {

// syrk does half the work of gemm, but fills the card only from about this order.
constexpr Length kSmallestSyrkOrder = 2048;
// Above this order, gemm on the upper triangle's column panels is faster still: 52 ms against 63
// at order 12,625 on an H100.
constexpr Length kLargestSyrkOrder = 8192;
constexpr Length kPanelColumns = 512;
// The blocked triangular solver is built for many columns.
constexpr Length kMaxColumnsSolvedSingly = 3;

// The result's columns are `leading` apart.
template <class T, class Gemm, class Syrk>
void multiply_as(const MatrixProduct& product, Length leading, cublasHandle_t handle, T one,
                 Gemm gemm, Syrk syrk) {
  const T beta = product.accumulates ? one : T{};
  const auto* left = static_cast<const T*>(product.left.data);
  const auto* right = static_cast<const T*>(product.right.data);
  auto* out = static_cast<T*>(product.out);
  const auto leading_rows_of = [&](Length rows, Length first_column, Length columns) {
    const T* panel = right + first_column * (product.right.transposed ? 1 : product.right.leading);
    check(gemm(handle, form_of(product.left), form_of(product.right), rows, columns, product.depth,
               &one, left, product.left.leading, panel, product.right.leading, &beta,
               out + first_column * leading, leading));
  };
  if (!product.symmetric || product.rows < kSmallestSyrkOrder) {
    leading_rows_of(product.rows, 0, product.columns);
  } else if (product.rows <= kLargestSyrkOrder) {
    check(syrk(handle, CUBLAS_FILL_MODE_UPPER, form_of(product.left), product.rows, product.depth,
               &one, left, product.left.leading, &beta, out, leading));
  } else {
    for (Length first = 0; first < product.columns; first += kPanelColumns) {
      const Length columns = std::min(kPanelColumns, product.columns - first);
      leading_rows_of(first + columns, first, columns);
    }
  }
}

template <class T, class Trsv, class Trsm>
void solve_as(const Triangle& a, const MatrixRef& b, cublasHandle_t handle, T one, Trsv trsv,
              Trsm trsm) {
  const cublasFillMode_t part = a.upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
  const cublasOperation_t adjoint = is_complex(b.type) ? CUBLAS_OP_C : CUBLAS_OP_T;
  const cublasOperation_t form = a.adjoint ? adjoint : CUBLAS_OP_N;
  const cublasDiagType_t diagonal = a.unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
  const auto* triangle = static_cast<const T*>(a.data);
  auto* x = static_cast<T*>(b.data);
  if (b.columns > kMaxColumnsSolvedSingly) {
    check(trsm(handle, CUBLAS_SIDE_LEFT, part, form, diagonal, b.rows, b.columns, &one, triangle,
               a.leading, x, b.rows));
    return;
  }
  for (Length column = 0; column < b.columns; ++column) {
    check(trsv(handle, part, form, diagonal, b.rows, triangle, a.leading, x + column * b.rows, 1));
  }
}

void multiply_with(const MatrixProduct& product, Length leading, cublasHandle_t handle) {
  switch (product.type) {
    case DType::float32:
      multiply_as(product, leading, handle, 1.0F, cublasSgemm_64, cublasSsyrk_64);
      return;
    case DType::float64:
      multiply_as(product, leading, handle, 1.0, cublasDgemm_64, cublasDsyrk_64);
      return;
    case DType::cfloat:
      multiply_as(product, leading, handle, cuComplex{1, 0}, cublasCgemm_64, cublasCsyrk_64);
      return;
    case DType::complex:
      multiply_as(product, leading, handle, cuDoubleComplex{1, 0}, cublasZgemm_64, cublasZsyrk_64);
      return;
    case DType::logical:
    case DType::integer:
    case DType::index:
      break;
  }
  unexpected_type(product.type, "a matrix product");
}

MatrixOperand from_element(MatrixOperand operand, Length row, Length column, DType type) {
  const Length offset =
      operand.transposed ? column + row * operand.leading : row + column * operand.leading;
  operand.data = static_cast<const char*>(operand.data) + offset * element_bytes(type);
  return operand;
}

}  // namespace

void multiply_in_tiles(const MatrixProduct& product, Tile tile, cublasHandle_t handle) {
  for (Length column = 0; column < product.columns; column += tile.side) {
    for (Length row = 0; row < (product.symmetric ? column + 1 : product.rows); row += tile.side) {
      for (Length done = 0; done < product.depth; done += tile.depth) {
        MatrixProduct part = product;
        part.left = from_element(product.left, row, done, product.type);
        part.right = from_element(product.right, done, column, product.type);
        part.rows = std::min(tile.side, product.rows - row);
        part.depth = std::min(tile.depth, product.depth - done);
        part.columns = std::min(tile.side, product.columns - column);
        part.symmetric = false;
        part.out = static_cast<char*>(product.out) +
                   (row + column * product.rows) * element_bytes(product.type);
        part.accumulates = product.accumulates || done > 0;
        multiply_with(part, product.rows, handle);
      }
    }
  }
}

void multiply_in_cublas(const MatrixProduct& product, const Device& device) {
  constexpr Length kSide = 2048;
  const double room = device.operations_in_launch() / (is_complex(product.type) ? 4 : 1);
  const auto outputs = [&](Length most) {
    return static_cast<double>(std::min(product.rows, most) * std::min(product.columns, most));
  };
  if (!device.cuts_products || is_single(product.type) ||
      outputs(kLongestArray) * static_cast<double>(product.depth) <= room) {
    multiply_with(product, product.rows, blas_handle(device));
  } else {
    const Tile tile{kSide, static_cast<Length>(room / outputs(kSide)) / 32 * 32 + 32};
    multiply_in_tiles(product, tile, blas_handle(device));
  }
}

void multiply(const MatrixProduct& product, const Device& device) {
  if (!multiply_if_emulated(product, device)) {
    if (multiply_if_tall(product, device) || multiply_if_small(product, device)) {
      return;
    }
    if (!multiply_if_deep(product, device)) {
      multiply_in_cublas(product, device);
    }
  }
  if (product.symmetric && product.rows > 1) {
    transpose_upper_triangle(product.out, product.out, product.type, product.rows, device.stream);
  }
}

void solve_triangular(const Triangle& a, const MatrixRef& b, const Device& device) {
  cublasHandle_t handle = blas_handle(device);
  switch (b.type) {
    case DType::float32:
      solve_as(a, b, handle, 1.0F, cublasStrsv_64, cublasStrsm_64);
      return;
    case DType::float64:
      solve_as(a, b, handle, 1.0, cublasDtrsv_64, cublasDtrsm_64);
      return;
    case DType::cfloat:
      solve_as(a, b, handle, cuComplex{1, 0}, cublasCtrsv_64, cublasCtrsm_64);
      return;
    case DType::complex:
      solve_as(a, b, handle, cuDoubleComplex{1, 0}, cublasZtrsv_64, cublasZtrsm_64);
      return;
    case DType::logical:
    case DType::integer:
    case DType::index:
      break;
  }
  unexpected_type(b.type, "a triangular solve");
}

}  // namespace cuarray::cuda
