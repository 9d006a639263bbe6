#include "cuda/sparse_library.h"

#include <cusparse.h>

#include <optional>
#include <string>
#include <utility>

#include "core/graph/graph.h"
#include "cuda/libraries.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

constexpr cusparseOperation_t kAsItIs = CUSPARSE_OPERATION_NON_TRANSPOSE;

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) {
    const bool full =
        status == CUSPARSE_STATUS_ALLOC_FAILED || status == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES;
    throw Error(full ? Fault::memory : Fault::device,
                std::string("cuSPARSE failed: ") + cusparseGetErrorString(status));
  }
}

cusparseHandle_t sparse_handle(const Device& device) {
  static cusparseHandle_t handle = nullptr;
  if (handle == nullptr) {
    check(cusparseCreate(&handle));
    check(cusparseSetStream(handle, device.stream));
  }
  return handle;
}

// Owns one of the library's descriptions.
template <class Handle, auto Destroy>
struct Owned {
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle != nullptr) {
      Destroy(handle);
    }
  }
  Handle handle = nullptr;
};

// The library's name for a type, and the factors of a plain product in that type.
struct Numbers {
  explicit Numbers(DType own) : one(constant(own, 1, 1)->value), type(data_type(own)) {}
  alignas(16) Scalar one;
  alignas(16) Scalar zero;
  cudaDataType type;
};

struct SparseView : Owned<cusparseSpMatDescr_t, cusparseDestroySpMat> {
  explicit SparseView(const CsrMatrix& a) {
    check(cusparseCreateCsr(&handle, a.csr.rows, a.width, a.csr.entries,
                            const_cast<void*>(a.csr.starts), const_cast<int*>(a.csr.columns),
                            a.csr.values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_BASE_ZERO, data_type(a.type)));
  }
};

struct DenseView : Owned<cusparseDnMatDescr_t, cusparseDestroyDnMat> {
  DenseView(const void* data, Length rows, Length columns, cudaDataType type, bool by_rows) {
    check(cusparseCreateDnMat(&handle, rows, columns, by_rows ? columns : rows,
                              const_cast<void*>(data), type,
                              by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL));
  }
};

struct VectorView : Owned<cusparseDnVecDescr_t, cusparseDestroyDnVec> {
  VectorView(const void* data, Length length, cudaDataType type) {
    check(cusparseCreateDnVec(&handle, length, const_cast<void*>(data), type));
  }
};

// The library takes a null workspace for a question about its size.
std::size_t at_least_one(std::size_t bytes) { return bytes > 0 ? bytes : 1; }

// The first solve analyses the triangle, and later ones reuse that.
class CusparseTriangularSolver final : public TriangularSolver {
 public:
  CusparseTriangularSolver(const SparseTriangle& a, Length sides, const Device& device)
      : library_(sparse_handle(device)),
        numbers_(a.matrix.type),
        matrix_(a.matrix),
        order_(a.matrix.width),
        sides_(sides) {
    cusparseFillMode_t fill = a.upper ? CUSPARSE_FILL_MODE_UPPER : CUSPARSE_FILL_MODE_LOWER;
    cusparseDiagType_t diagonal =
        a.unit_diagonal ? CUSPARSE_DIAG_TYPE_UNIT : CUSPARSE_DIAG_TYPE_NON_UNIT;
    check(cusparseSpMatSetAttribute(matrix_.handle, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof(fill)));
    check(cusparseSpMatSetAttribute(matrix_.handle, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal,
                                    sizeof(diagonal)));
  }

  void solve(const void* sides, void* out) override {
    if (sides_ == 1) {
      solve_vector(VectorView(sides, order_, numbers_.type),
                   VectorView(out, order_, numbers_.type));
    } else {
      solve_matrix(DenseView(sides, order_, sides_, numbers_.type, false),
                   DenseView(out, order_, sides_, numbers_.type, false));
    }
  }

 private:
  void solve_vector(const VectorView& in, const VectorView& out) {
    const auto call = [&](auto routine, auto... more) {
      check(routine(library_, kAsItIs, &numbers_.one, matrix_.handle, in.handle, out.handle,
                    numbers_.type, CUSPARSE_SPSV_ALG_DEFAULT, for_vector_.handle, more...));
    };
    if (!workspace_) {
      check(cusparseSpSV_createDescr(&for_vector_.handle));
      std::size_t bytes = 0;
      call(cusparseSpSV_bufferSize, &bytes);
      call(cusparseSpSV_analysis, workspace_.emplace(at_least_one(bytes)).data());
    }
    call(cusparseSpSV_solve);
  }

  void solve_matrix(const DenseView& in, const DenseView& out) {
    const auto call = [&](auto routine, auto... more) {
      check(routine(library_, kAsItIs, kAsItIs, &numbers_.one, matrix_.handle, in.handle,
                    out.handle, numbers_.type, CUSPARSE_SPSM_ALG_DEFAULT, for_matrix_.handle,
                    more...));
    };
    if (!workspace_) {
      check(cusparseSpSM_createDescr(&for_matrix_.handle));
      std::size_t bytes = 0;
      call(cusparseSpSM_bufferSize, &bytes);
      call(cusparseSpSM_analysis, workspace_.emplace(at_least_one(bytes)).data());
    }
    call(cusparseSpSM_solve);
  }

  cusparseHandle_t library_;
  Numbers numbers_;
  SparseView matrix_;
  Length order_;
  Length sides_;
  std::optional<Storage> workspace_;
  Owned<cusparseSpSVDescr_t, cusparseSpSV_destroyDescr> for_vector_;
  Owned<cusparseSpSMDescr_t, cusparseSpSM_destroyDescr> for_matrix_;
};

}  // namespace

void cusparse_times_dense(const CsrMatrix& a, const void* in, Length vectors, void* out,
                          const Device& device) {
  const Numbers numbers(a.type);
  const SparseView left(a);
  const DenseView right(in, a.width, vectors, numbers.type, true);
  const DenseView result(out, a.csr.rows, vectors, numbers.type, true);
  // The third algorithm is the one that gives the same bits in every run.
  const auto call = [&](auto routine, auto last) {
    check(routine(sparse_handle(device), kAsItIs, kAsItIs, &numbers.one, left.handle, right.handle,
                  &numbers.zero, result.handle, numbers.type, CUSPARSE_SPMM_CSR_ALG3, last));
  };
  std::size_t bytes = 0;
  call(cusparseSpMM_bufferSize, &bytes);
  const Storage workspace(at_least_one(bytes));
  // The library may multiply what is there by zero.
  cuda::check(cudaMemsetAsync(out, 0, a.csr.rows * vectors * element_bytes(a.type), device.stream),
              "clearing memory");
  call(cusparseSpMM_preprocess, workspace.data());
  call(cusparseSpMM, workspace.data());
}

SparseMatrix cusparse_times_sparse(const CsrMatrix& a, const CsrMatrix& b, const Device& device) {
  const Numbers numbers(a.type);
  const SparseView left(a);
  const SparseView right(b);
  StoragePtr starts = allocate(DType::integer, a.csr.rows + 1);
  CsrMatrix blank{a.type, {}, b.width};
  blank.csr.rows = a.csr.rows;
  blank.csr.starts = starts->data();
  const SparseView result(blank);
  Owned<cusparseSpGEMMDescr_t, cusparseSpGEMM_destroyDescr> plan;
  check(cusparseSpGEMM_createDescr(&plan.handle));
  const auto call = [&](auto routine, auto... more) {
    return routine(sparse_handle(device), kAsItIs, kAsItIs, &numbers.one, left.handle, right.handle,
                   &numbers.zero, result.handle, numbers.type, CUSPARSE_SPGEMM_DEFAULT, plan.handle,
                   more...);
  };
  // A phase first says how much room it needs. Either call may find the sizes too much for it.
  const auto run_phase = [&](auto routine, std::optional<Storage>& room) {
    std::size_t bytes = 0;
    cusparseStatus_t status = call(routine, &bytes, nullptr);
    if (status == CUSPARSE_STATUS_SUCCESS) {
      status = call(routine, &bytes, room.emplace(at_least_one(bytes)).data());
    }
    if (status != CUSPARSE_STATUS_INSUFFICIENT_RESOURCES) {
      check(status);
    }
    return status == CUSPARSE_STATUS_SUCCESS;
  };
  std::optional<Storage> for_estimate;
  std::optional<Storage> for_product;
  if (!run_phase(cusparseSpGEMM_workEstimation, for_estimate) ||
      !run_phase(cusparseSpGEMM_compute, for_product)) {
    return {};
  }

  std::int64_t rows = 0;
  std::int64_t width = 0;
  std::int64_t entries = 0;
  check(cusparseSpMatGetSize(result.handle, &rows, &width, &entries));
  StoragePtr columns = allocate(DType::integer, entries);
  StoragePtr values = allocate(a.type, entries);
  check(cusparseCsrSetPointers(result.handle, starts->data(), columns->data(), values->data()));
  check(call(cusparseSpGEMM_copy));
  return {stored(DType::integer, rows + 1, std::move(starts)),
          stored(DType::integer, entries, std::move(columns)),
          stored(a.type, entries, std::move(values)), width};
}

std::unique_ptr<TriangularSolver> cusparse_triangular_solver(const SparseTriangle& a, Length sides,
                                                             const Device& device) {
  return std::make_unique<CusparseTriangularSolver>(a, sides, device);
}

}  // namespace cuarray::cuda
