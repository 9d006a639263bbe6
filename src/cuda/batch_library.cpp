// Batches of larger matrices, through cuBLAS and cuSOLVER. A kernel of ours copies the operands
// before, and afterwards marks the slices that need a closer look.
#include <algorithm>
#include <type_traits>
#include <vector>

#include "core/memory/pool.h"
#include "cuda/batch.h"
#include "cuda/libraries.h"
#include "cuda/pointers.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

using batch::Table;

// cuSOLVER's eigensolver takes workspace for all the slices of a call at once, and may refuse many.
constexpr Length kSlicesPerEigenCall = Length{1} << 14;
constexpr Length kElementsPerEigenCall = Length{1} << 25;

template <class T>
struct Routines;
#define CUARRAY_ROUTINES(T, letter)                                 \
  template <>                                                       \
  struct Routines<T> {                                              \
    static constexpr auto gemm = cublas##letter##gemmBatched;       \
    static constexpr auto trsm = cublas##letter##trsmBatched;       \
    static constexpr auto getrf = cublas##letter##getrfBatched;     \
    static constexpr auto getrs = cublas##letter##getrsBatched;     \
    static constexpr auto potrf = cusolverDn##letter##potrfBatched; \
  }
CUARRAY_ROUTINES(float, S);
CUARRAY_ROUTINES(double, D);
CUARRAY_ROUTINES(cuComplex, C);
CUARRAY_ROUTINES(cuDoubleComplex, Z);
#undef CUARRAY_ROUTINES

cublasOperation_t operation_of(int form) {
  if ((form & batch::kTransposed) == 0) {
    return CUBLAS_OP_N;
  }
  return (form & batch::kConjugated) != 0 ? CUBLAS_OP_C : CUBLAS_OP_T;
}

template <class T>
class LibraryCall {
 public:
  LibraryCall(const BatchTask& task, const Device& device)
      : task_(task),
        job_(task.job),
        device_(device),
        order_(task.job.a.rows.common),
        count_(static_cast<int>(task.job.count)) {}

  void multiply() {
    if (job_.c.data != nullptr && job_.c.data != job_.x.data) {
      arrange(job_.c, 0, job_.x, task_.type);
    }
    const T alpha = number(job_.alpha_re, job_.alpha_im);
    const T beta = job_.c.data == nullptr ? T{} : number(job_.beta_re, job_.beta_im);
    const int depth = (job_.a_form & batch::kTransposed) != 0 ? order_ : job_.a.columns.common;
    check(Routines<T>::gemm(blas_handle(device_), operation_of(job_.a_form),
                            operation_of(job_.b_form), job_.x.rows.common, job_.x.columns.common,
                            depth, &alpha, pointers(job_.a), job_.a.leading.common,
                            pointers(job_.b), job_.b.leading.common, &beta, pointers(job_.x),
                            job_.x.leading.common, count_));
  }

  void substitute(const std::vector<int>& forms) {
    arrange(job_.b, 0, job_.x, task_.type);
    const T one = number(1, 0);
    for (const int form : forms) {
      check(Routines<T>::trsm(
          blas_handle(device_), CUBLAS_SIDE_LEFT,
          (form & batch::kUpper) != 0 ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER,
          operation_of(form), CUBLAS_DIAG_NON_UNIT, order_, job_.x.columns.common, &one,
          pointers(job_.a), job_.a.leading.common, pointers(job_.x), order_, count_));
    }
    audit(forms.back(), job_.x, {}, {});
  }

  void factor_cholesky() {
    const Table lower = temporary(order_, order_, sizeof(T));
    const Table codes = temporary(1, 1, sizeof(int));
    arrange(job_.a, batch::kUpper | batch::kTransposed, lower, task_.type);
    check(Routines<T>::potrf(solver_handle(device_), CUBLAS_FILL_MODE_LOWER, order_,
                             pointers(lower), order_, static_cast<int*>(codes.data), count_));
    arrange(lower, batch::kLower | batch::kTransposed, job_.x, task_.type);
    audit(batch::kUpper, job_.x, codes, {});
  }

  void factor_lu() { audit(0, job_.x, factor_into(job_.x, job_.y), {}); }

  void determinant() {
    BatchTask product = helper(task_.type);
    product.job.a = temporary(order_, order_, sizeof(T));
    product.job.b = temporary(order_, 1, sizeof(int));
    const Table codes = factor_into(product.job.a, product.job.b);
    run_in_teams(product, "PivotProduct", device_);
    audit(0, product.job.a, codes, {});
  }

  void solve() {
    const Table factors = temporary(order_, order_, sizeof(T));
    const Table pivots = temporary(order_, 1, sizeof(int));
    const Table codes = factor_into(factors, pivots);
    BatchTask sides = helper(task_.type);
    sides.job.z = temporary(order_, 1, sizeof(T));
    run_in_teams(sides, "RightSides", device_);
    for (const Table& right : {job_.x, sides.job.z}) {
      int invalid = 0;
      check(Routines<T>::getrs(blas_handle(device_), CUBLAS_OP_N, order_, right.columns.common,
                               pointers(factors), order_, static_cast<int*>(pivots.data),
                               pointers(right), order_, &invalid, count_));
      checked_outcome(invalid);
    }
    audit(0, job_.x, codes, sides.job.z);
  }

  void eigen() {
    const DType real = real_type(task_.type);
    const Table codes = temporary(1, 1, sizeof(int));
    const Table values = temporary(1, order_, element_bytes(real));
    const Table vectors = temporary(order_, order_, sizeof(T));
    arrange(job_.a, batch::kLower | batch::kMirrored | batch::kConjugated, vectors, task_.type,
            "FiniteCopy");
    const Length at_once =
        std::clamp<Length>(kElementsPerEigenCall / vectors.stride, 1, kSlicesPerEigenCall);
    for (Length first = 0; first < count_; first += at_once) {
      diagonalise(static_cast<T*>(vectors.data) + first * vectors.stride,
                  static_cast<char*>(values.data) + first * order_ * element_bytes(real),
                  static_cast<int*>(codes.data) + first, std::min(at_once, count_ - first));
    }
    arrange(values, batch::kReversed, packed(job_.x.data, 1, order_), real);
    arrange(vectors, batch::kReversed, job_.y, task_.type);
    audit(0, job_.y, codes, {}, values);
  }

 private:
  static T number(double re, double im) {
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(re);
    } else {
      return {static_cast<decltype(T::x)>(re), static_cast<decltype(T::x)>(im)};
    }
  }

  static Table packed(void* data, int rows, int columns) {
    return {data,           nullptr, Length{rows} * columns, {nullptr, rows}, {nullptr, columns},
            {nullptr, rows}};
  }

  void* room(std::size_t bytes) {
    return held_.emplace_back(std::make_shared<Storage>(bytes))->data();
  }

  Table temporary(int rows, int columns, std::size_t element_size) {
    return packed(room(element_size * rows * columns * count_), rows, columns);
  }

  T** pointers(const Table& table) {
    void* listed = room(sizeof(T*) * count_);
    list_pointers(table, sizeof(T), count_, listed, device_.stream);
    return static_cast<T**>(listed);
  }

  // The task, for a kernel that needs no workspace and reports nothing.
  [[nodiscard]] BatchTask helper(DType type) const {
    BatchTask task{BatchOp::Arrange, type, job_};
    task.job.status = nullptr;
    task.job.smallest = 0;
    task.job.largest = scalar::kMaxInt;
    return task;
  }

  void arrange(const Table& from, int form, const Table& to, DType type,
               const char* operation = "Arrange") const {
    BatchTask task = helper(type);
    task.job.a = from;
    task.job.a_form = form;
    task.job.x = to;
    task.job.b = task.job.y = task.job.z = {};
    run_in_teams(task, operation, device_);
  }

  void audit(int form, const Table& result, const Table& codes, const Table& probed,
             const Table& reals = {}) const {
    BatchTask task = helper(task_.type);
    task.job.status = job_.status;
    task.job.a_form = form;
    task.job.x = result;
    task.job.y = codes;
    task.job.z = probed;
    task.job.c = reals;
    run_in_teams(task, "Audit", device_);
  }

  // It gives LAPACK's code for each slice.
  Table factor_into(const Table& factors, const Table& pivots) {
    const Table codes = temporary(1, 1, sizeof(int));
    arrange(job_.a, 0, factors, task_.type, "FiniteCopy");
    check(Routines<T>::getrf(blas_handle(device_), order_, pointers(factors), order_,
                             static_cast<int*>(pivots.data), static_cast<int*>(codes.data),
                             count_));
    return codes;
  }

  void diagonalise(T* matrices, void* values, int* codes, Length count) const {
    const cusolverEigMode_t mode =
        job_.y.data == nullptr ? CUSOLVER_EIG_MODE_NOVECTOR : CUSOLVER_EIG_MODE_VECTOR;
    const cudaDataType type = data_type(task_.type);
    const auto call = [&](auto routine, auto... rest) {
      check(routine(solver_handle(device_), solver_parameters(), mode, CUBLAS_FILL_MODE_LOWER,
                    order_, type, matrices, order_, data_type(real_type(task_.type)), values, type,
                    rest..., count));
    };
    std::size_t on_device = 0;
    std::size_t on_host = 0;
    call(cusolverDnXsyevBatched_bufferSize, &on_device, &on_host);
    const Storage workspace(on_device);
    std::vector<char> host_workspace(on_host);
    call(cusolverDnXsyevBatched, workspace.data(), on_device, host_workspace.data(), on_host,
         codes);
    check(cudaStreamSynchronize(device_.stream), "computing eigenvalues");
  }

  BatchTask task_;
  batch::Job job_;
  Device device_;
  int order_;
  int count_;
  std::vector<StoragePtr> held_;
};

template <class T>
bool run_as(const BatchTask& task, const Device& device) {
  LibraryCall<T> call(task, device);
  switch (task.op) {
    case BatchOp::Product:
      call.multiply();
      return true;
    case BatchOp::Triangular:
      call.substitute({task.job.a_form});
      return true;
    case BatchOp::CholeskySolve:
      call.substitute({batch::kUpper | batch::kTransposed | batch::kConjugated, batch::kUpper});
      return true;
    case BatchOp::Cholesky:
      call.factor_cholesky();
      return true;
    case BatchOp::Solve:
      call.solve();
      return true;
    case BatchOp::Lu:
      call.factor_lu();
      return true;
    case BatchOp::Determinant:
      call.determinant();
      return true;
    case BatchOp::Eigen:
      call.eigen();
      return true;
    default:
      return false;
  }
}

}  // namespace

bool run_in_library(const BatchTask& task, const Device& device) {
  const batch::Job& job = task.job;
  // With alpha 0, cuBLAS would hide a NaN. cuSOLVER's cfloat eigenvectors are reported to lose
  // their orthogonality with no error.
  if ((task.op == BatchOp::Product && job.alpha_re == 0 && job.alpha_im == 0) ||
      (task.op == BatchOp::Eigen && task.type == DType::cfloat)) {
    return false;
  }
  const bool empty = std::min({job.a.rows.common, job.a.columns.common, job.x.rows.common,
                               job.x.columns.common}) == 0;
  if (empty || (task.op != BatchOp::Product && job.a.rows.common != job.a.columns.common)) {
    return false;
  }
  switch (task.type) {
    case DType::float32:
      return run_as<float>(task, device);
    case DType::float64:
      return run_as<double>(task, device);
    case DType::cfloat:
      return run_as<cuComplex>(task, device);
    case DType::complex:
      return run_as<cuDoubleComplex>(task, device);
    case DType::logical:
    case DType::integer:
    case DType::index:
      break;
  }
  unexpected_type(task.type, "a batch");
}

}  // namespace cuarray::cuda
