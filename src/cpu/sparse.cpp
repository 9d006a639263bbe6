#include <algorithm>
#include <array>
#include <functional>
#include <utility>
#include <vector>

#include "core/batch/backend.h"
#include "core/runtime/runtime.h"
#include "core/sparse/backend.h"
#include "cpu/areas.h"

namespace cuarray::cpu {
namespace {

using sparse::Form;
using sparse::Job;

// A pass is cut into pieces of about this much work, whatever the number of threads.
constexpr Length kPieceWork = 32768;
constexpr int kMaxSums = 2 * sparse::kProjectedAtOnce;
using Sums = std::array<double, kMaxSums>;

template <class T>
T row_product(const Job& job, Length row) {
  const auto* in = static_cast<const T*>(job.in);
  if (job.a.rows == 0) {
    return in[row];
  }
  const auto* values = static_cast<const T*>(job.a.values);
  // Sums of sums keep the rounding of a long row small.
  sparse::Wide total{};
  for (Length entry = job.a.start(row), end = job.a.start(row + 1); entry < end;) {
    T sum{};
    for (const Length pause = std::min(entry + sparse::kSegment, end); entry < pause; ++entry) {
      sum = batch::fused_multiply_add(sum, values[entry], in[job.a.columns[entry]]);
    }
    total = total + sparse::Wide{batch::real(sum), batch::imaginary(sum)};
  }
  return sparse::narrowed<T>(total);
}

template <class P, class T>
Sums run_piece(const Job& job, Length first, Length end) {
  const P pass(job);
  Sums sums{};
  for (Length k = first; k < end; ++k) {
    if constexpr (P::kForm == Form::elements) {
      pass.at(k, sums.data());
    } else if constexpr (P::kForm == Form::product) {
      pass.at(k, row_product<T>(job, k), sums.data());
    } else {
      for (Length entry = job.a.start(k); job.a.columns[entry] < k; ++entry) {
        pass.at(k, entry);
      }
    }
  }
  return sums;
}

Sums run_pieces(const Job& job, Form form, Sums (*piece)(const Job&, Length, Length)) {
  const Length each = job.a.rows > 0 && (form == Form::product || job.state == nullptr)
                          ? 1 + job.a.entries / job.a.rows
                          : 1;
  const Length size = form == Form::in_order ? job.count : ceil_div(kPieceWork, each);
  const Length count = ceil_div(job.count, size);
  if (count == 1) {
    return piece(job, 0, job.count);
  }
  std::vector<Sums> of_pieces(count);
#pragma omp parallel for schedule(dynamic) num_threads(thread_count())
  for (Length k = 0; k < count; ++k) {
    of_pieces[k] = piece(job, k * size, std::min((k + 1) * size, job.count));
  }
  Sums totals{};
  for (const Sums& sums : of_pieces) {
    std::transform(sums.begin(), sums.end(), totals.begin(), totals.begin(), std::plus<>());
  }
  return totals;
}

template <class P, class T>
void run_whole(const Job& job) {
  static_assert(P::kSums <= kMaxSums);
  if (!P::is_skipped(job)) {
    [[maybe_unused]] const Sums sums = run_pieces(job, P::kForm, run_piece<P, T>);
    if constexpr (P::kFinishes) {
      P::finish(job, sums.data());
    }
  }
}

// Gustavson's method. `visit` gets each product that falls in a row, with its column.
template <class T, class Visit>
void for_each_product(const sparse::Csr& a, const sparse::Csr& b, Length row, Visit visit) {
  for (Length left = a.start(row); left < a.start(row + 1); ++left) {
    const Length middle = a.columns[left];
    for (Length right = b.start(middle); right < b.start(middle + 1); ++right) {
      visit(b.columns[right],
            static_cast<const T*>(a.values)[left] * static_cast<const T*>(b.values)[right]);
    }
  }
}

template <class T>
NodePtr array_of(DType type, const std::vector<T>& values) {
  const auto length = static_cast<Length>(values.size());
  StoragePtr out = allocate(type, length);
  std::copy(values.begin(), values.end(), static_cast<T*>(out->data()));
  return stored(type, length, std::move(out));
}

constexpr Length kShortRow = Length{1} << 16;

template <class T>
SparseMatrix product_of(const CsrMatrix& a, const CsrMatrix& b) {
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<T> values;
  std::vector<T> sums(b.width);
  std::vector<int> last_row(b.width, -1);
  for (int row = 0; row < a.csr.rows; ++row) {
    for_each_product<T>(a.csr, b.csr, row, [&](int column, T product) {
      if (std::exchange(last_row[column], row) != row) {
        columns.push_back(column);
      }
      sums[column] = sums[column] + product;
    });
    std::sort(columns.begin() + starts.back(), columns.end());
    for (std::size_t k = starts.back(); k < columns.size(); ++k) {
      values.push_back(std::exchange(sums[columns[k]], T{}));
    }
    starts.push_back(static_cast<int>(columns.size()));
  }
  return {array_of(DType::integer, starts), array_of(DType::integer, columns),
          array_of(a.type, values), b.width};
}

template <class T>
class CpuTriangularSolver final : public TriangularSolver {
 public:
  CpuTriangularSolver(const SparseTriangle& a, Length sides) : a_(a), sides_(sides) {}

  void solve(const void* sides, void* out) override {
    const Length order = a_.matrix.width;
#pragma omp parallel for num_threads(thread_count()) if (sides_ > 1)
    for (Length side = 0; side < sides_; ++side) {
      solve_one(static_cast<const T*>(sides) + side * order, static_cast<T*>(out) + side * order);
    }
  }

 private:
  void solve_one(const T* side, T* x) const {
    const sparse::Csr& a = a_.matrix.csr;
    const auto* values = static_cast<const T*>(a.values);
    for (Length step = 0; step < a.rows; ++step) {
      const Length row = a_.upper ? a.rows - 1 - step : step;
      const Length pivot = a.entries_before(row, static_cast<int>(row));
      const Length end = a_.upper ? a.start(row + 1) : pivot;
      T rest = side[row];
      for (Length entry = a_.upper ? pivot + 1 : a.start(row); entry < end; ++entry) {
        rest = rest - values[entry] * x[a.columns[entry]];
      }
      x[row] = a_.unit_diagonal ? rest : rest / values[pivot];
    }
  }

  SparseTriangle a_;
  Length sides_;
};

class CpuSparse final : public SparseBackend {
 public:
  void run(SparsePass pass, DType type, const Job& job) override {
    with_batch_type(type, [&](auto element) {
      using T = decltype(element);
#define CUARRAY_ROW(name) run_whole<sparse::name<T>, T>,
      constexpr std::array kPasses{CUARRAY_SPARSE_PASSES(CUARRAY_ROW)};
#undef CUARRAY_ROW
      kPasses.at(static_cast<std::size_t>(pass))(job);
    });
  }

  SparseMatrix multiply(const CsrMatrix& a, const CsrMatrix& b) override {
    // A dense row would be far larger than the operands.
    if (b.width > kShortRow + a.csr.entries + b.csr.entries) {
      return {};
    }
    return with_batch_type(a.type,
                           [&](auto element) { return product_of<decltype(element)>(a, b); });
  }

  std::unique_ptr<TriangularSolver> triangular_solver(const SparseTriangle& a,
                                                      Length sides) override {
    return with_batch_type(a.matrix.type, [&](auto element) -> std::unique_ptr<TriangularSolver> {
      return std::make_unique<CpuTriangularSolver<decltype(element)>>(a, sides);
    });
  }
};

}  // namespace

SparseBackend& sparse_algebra() {
  static CpuSparse routines;
  return routines;
}

}  // namespace cuarray::cpu
