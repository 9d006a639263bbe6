#include "cpu/blas.h"

#define USE_FC_LEN_T
#include <R_ext/BLAS.h>
#include <Rconfig.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "core/base/error.h"
#include "core/runtime/runtime.h"

namespace cuarray::cpu {
namespace {

// Rows are weighted in panels that stay in the cache, and that are small enough not to be counted.
constexpr Length kPanelRows = 1024;
constexpr Length kMaxWeightedColumns = 256;

template <class T>
void mirror_upper_triangle(T* matrix, Length order) {
  constexpr Length kTile = 32;
#pragma omp parallel for schedule(dynamic) num_threads(thread_count()) if (order > 8 * kTile)
  for (Length left = 0; left < order; left += kTile) {
    for (Length row = left + 1; row < order; ++row) {
      for (Length column = left; column < std::min(row, left + kTile); ++column) {
        matrix[row + column * order] = matrix[column + row * order];
      }
    }
  }
}

// The reference BLAS's dsyrk skips the zeros of a matrix that is not transposed, and so would lose
// what they make of NA and Inf.
bool suits_syrk(const MatrixProduct& product) {
  const auto* data = static_cast<const double*>(product.left.data);
  for (Length column = 0; !product.left.transposed && column < product.depth; ++column) {
    const double* first = data + column * product.left.leading;
    if (!std::all_of(first, first + product.rows, [](double x) { return std::isfinite(x); })) {
      return false;
    }
  }
  return true;
}

void multiply_doubles(const MatrixProduct& product) {
  const char* left_form = product.left.transposed ? "T" : "N";
  const char* right_form = product.right.transposed ? "T" : "N";
  const int rows = blas_size(product.rows);
  const int depth = blas_size(product.depth);
  const int columns = blas_size(product.columns);
  const int left_leading = blas_size(product.left.leading);
  const int right_leading = blas_size(product.right.leading);
  const auto general = [&](auto gemm, auto one, auto zero) {
    using T = decltype(one);
    auto* out = static_cast<T*>(product.out);
    gemm(left_form, right_form, &rows, &columns, &depth, &one,
         static_cast<const T*>(product.left.data), &left_leading,
         static_cast<const T*>(product.right.data), &right_leading,
         product.accumulates ? &one : &zero, out, &rows FCONE FCONE);
    if (product.symmetric) {
      mirror_upper_triangle(out, rows);
    }
  };
  if (is_complex(product.type)) {
    general(F77_NAME(zgemm), scalar::same_bits<Rcomplex>(scalar::Complex{1, 0}), Rcomplex{});
  } else if (product.symmetric && suits_syrk(product)) {
    const double one = 1;
    const double beta = product.accumulates ? 1 : 0;
    auto* out = static_cast<double*>(product.out);
    F77_NAME(dsyrk)
    ("U", left_form, &rows, &depth, &one, static_cast<const double*>(product.left.data),
     &left_leading, &beta, out, &rows FCONE FCONE);
    mirror_upper_triangle(out, rows);
  } else {
    general(F77_NAME(dgemm), 1.0, 0.0);
  }
}

void multiply_weighted(const MatrixProduct& product) {
  std::vector<double> panel(kPanelRows * product.columns);
  MatrixProduct part = product;
  part.right = {panel.data(), kPanelRows, false};
  part.symmetric = false;
  for (Length done = 0; done < product.depth; done += kPanelRows) {
    const double* rows = static_cast<const double*>(product.left.data) + done;
    part.left.data = rows;
    part.depth = std::min(kPanelRows, product.depth - done);
    for (Length column = 0; column < product.columns; ++column) {
      const double* first = rows + column * product.left.leading;
      std::transform(first, first + part.depth, product.weights + done,
                     panel.data() + column * kPanelRows, std::multiplies<>());
    }
    multiply_doubles(part);
    part.accumulates = true;
  }
  mirror_upper_triangle(static_cast<double*>(product.out), product.rows);
}

// R's BLAS has no single precision, so floats are multiplied as doubles.
template <class Single>
void multiply_singles(const MatrixProduct& product) {
  using Double = decltype(scalar::widen(Single{}));
  const auto widened = [](const MatrixOperand& operand, Length rows, Length columns) {
    const auto* data = static_cast<const Single*>(operand.data);
    const Length span = operand.transposed ? operand.leading * (rows - 1) + columns
                                           : operand.leading * (columns - 1) + rows;
    std::vector<Double> values(span);
    std::transform(data, data + span, values.begin(), [](Single x) { return scalar::widen(x); });
    return values;
  };
  const std::vector<Double> left = widened(product.left, product.rows, product.depth);
  const std::vector<Double> right = widened(product.right, product.depth, product.columns);
  std::vector<Double> out =
      product.accumulates
          ? widened({product.out, product.rows, false}, product.rows, product.columns)
          : std::vector<Double>(product.rows * product.columns);
  MatrixProduct wide = product;
  wide.left.data = left.data();
  wide.right.data = right.data();
  wide.out = out.data();
  multiply_doubles(wide);
  std::transform(out.begin(), out.end(), static_cast<Single*>(product.out),
                 [](Double x) { return scalar::narrow(x); });
}

}  // namespace

int blas_size(Length size) {
  if (size > scalar::kMaxInt) {
    throw Error(Fault::shape, "R's BLAS cannot multiply a matrix with a dimension above 2^31 - 1");
  }
  return static_cast<int>(size);
}

bool supports_row_weights(Length rows, Length columns) {
  return rows > kPanelRows && columns <= kMaxWeightedColumns;
}

void multiply(const MatrixProduct& product) {
  if (product.weights != nullptr) {
    multiply_weighted(product);
    return;
  }
  switch (product.type) {
    case DType::float32:
      multiply_singles<float>(product);
      return;
    case DType::cfloat:
      multiply_singles<scalar::CFloat>(product);
      return;
    case DType::float64:
    case DType::complex:
      multiply_doubles(product);
      return;
    case DType::logical:
    case DType::integer:
    case DType::index:
      break;
  }
  unexpected_type(product.type, "a matrix product");
}

}  // namespace cuarray::cpu
