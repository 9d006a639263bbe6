// Dense algebra through cuSOLVER's 64-bit interface.
#include <string>
#include <vector>

#include "core/algebra/backend.h"
#include "core/algebra/dense.h"
#include "cuda/areas.h"
#include "cuda/blas.h"
#include "cuda/libraries.h"
#include "cuda/status.h"
#include "cuda/transpose_triangle.h"

namespace cuarray::cuda {
namespace {

cusolverEigMode_t mode(bool with_vectors) {
  return with_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

class SolverAlgebra final : public AlgebraBackend {
 public:
  explicit SolverAlgebra(const Device& device)
      : device_(device), handle_(solver_handle(device)), options_(solver_parameters()) {
    check(cudaMalloc(reinterpret_cast<void**>(&info_), sizeof(int)), "reserving scratch memory");
  }

  [[nodiscard]] DType working_type(DType type) const override { return type; }

  int factor_lu(const MatrixRef& a, std::int64_t* pivots) override {
    const cudaDataType type = data_type(a.type);
    const auto getrf = [&](auto handle, auto options, auto... workspace) {
      return cusolverDnXgetrf(handle, options, a.rows, a.rows, type, a.data, a.rows, pivots, type,
                              workspace...);
    };
    return run_in(sized(cusolverDnXgetrf_bufferSize, a.rows, a.rows, type, a.data, a.rows, type),
                  getrf);
  }

  void solve_triangular(const Triangle& a, const MatrixRef& b) override {
    cuda::solve_triangular(a, b, device_);
  }

  // cuSOLVER is tuned for the lower factor. The transposes replace a copy and a clearing pass.
  int factor_cholesky(const void* source, const MatrixRef& factor) override {
    const cudaDataType type = data_type(factor.type);
    const Length n = factor.rows;
    transpose_upper_triangle(source, factor.data, factor.type, n, device_.stream);
    const int info = run(cusolverDnXpotrf_bufferSize, cusolverDnXpotrf, CUBLAS_FILL_MODE_LOWER, n,
                         type, factor.data, n, type);
    move_lower_triangle_up(factor.data, factor.type, n, device_.stream);
    return info;
  }

  void factor_qr(const MatrixRef& a, void* scales) override {
    const cudaDataType type = data_type(a.type);
    const WorkspaceBytes bytes = sized(cusolverDnXgeqrf_bufferSize, a.rows, a.columns, type, a.data,
                                       a.rows, type, scales, type);
    // It has no outcome to wait for, so the host can go on to read the next block of a stream.
    start_in(bytes, cusolverDnXgeqrf, a.rows, a.columns, type, a.data, a.rows, type, scales, type);
  }

  int hermitian_eigen(const MatrixRef& a, void* values, bool with_vectors) override {
    const cudaDataType type = data_type(a.type);
    return run(cusolverDnXsyevd_bufferSize, cusolverDnXsyevd, mode(with_vectors),
               CUBLAS_FILL_MODE_LOWER, a.rows, type, a.data, a.rows, data_type(real_type(a.type)),
               values, type);
  }

  int general_eigen(const MatrixRef& a, void* values, void* vectors) override {
    const cudaDataType type = data_type(a.type);
    return run(cusolverDnXgeev_bufferSize, cusolverDnXgeev, mode(false), mode(vectors != nullptr),
               a.rows, type, a.data, a.rows, type, values, type, nullptr, a.rows, type, vectors,
               a.rows, type);
  }

  int bidiagonal_svd(const MatrixRef& a, const SvdOutputs& out) override {
    const cudaDataType type = data_type(a.type);
    const signed char right_job = out.left != nullptr ? 'S' : 'N';
    const signed char all_columns = 'A';
    const signed char left_job = out.left != nullptr && out.complete ? all_columns : right_job;
    return run(cusolverDnXgesvd_bufferSize, cusolverDnXgesvd, left_job, right_job, a.rows,
               a.columns, type, a.data, a.rows, data_type(real_type(a.type)), out.values, type,
               out.left, a.rows, type, out.right, a.columns, type);
  }

  [[nodiscard]] bool has_polar_svd() const override { return true; }

  bool polar_svd(const MatrixRef& a, const SvdOutputs& out) override {
    const cudaDataType type = data_type(a.type);
    // cuSOLVER insists on room for the vectors even if they are not wanted.
    const bool wanted = out.left != nullptr;
    const std::size_t column_bytes = wanted ? 0 : a.columns * element_bytes(a.type);
    const Storage spare_left(a.rows * column_bytes);
    const Storage spare_right(a.columns * column_bytes);
    void* left = wanted ? out.left : spare_left.data();
    void* right = wanted ? out.right : spare_right.data();
    // How far cuSOLVER moved a nearly singular matrix to make its iteration converge.
    double perturbation = 0;
    // A breakdown of the iteration leaves the matrix to the other method.
    bool broke_down = false;
    const auto gesvdp = [&](auto... arguments) {
      const cusolverStatus_t status = cusolverDnXgesvdp(arguments..., &perturbation);
      broke_down =
          status == CUSOLVER_STATUS_INTERNAL_ERROR || status == CUSOLVER_STATUS_EXECUTION_FAILED;
      return broke_down ? CUSOLVER_STATUS_SUCCESS : status;
    };
    const int info = run(cusolverDnXgesvdp_bufferSize, gesvdp, mode(wanted), out.complete ? 0 : 1,
                         a.rows, a.columns, type, a.data, a.rows, data_type(real_type(a.type)),
                         out.values, type, left, a.rows, type, right, a.columns, type);
    return !broke_down && info == 0 && perturbation == 0;
  }

 private:
  struct WorkspaceBytes {
    std::size_t device = 0;
    std::size_t host = 0;
  };

  template <class Query, class... Arguments>
  WorkspaceBytes sized(Query query, Arguments... arguments) {
    WorkspaceBytes bytes;
    const cusolverStatus_t status =
        query(handle_, options_, arguments..., &bytes.device, &bytes.host);
    // Some routines count their workspace in 32 bits, and refuse a matrix that needs more.
    if (status == CUSOLVER_STATUS_INVALID_VALUE) {
      throw Error(Fault::shape, "the matrix is too large for cuSOLVER to decompose");
    }
    check(status);
    return bytes;
  }

  // Waits only if the routine has a workspace on the host, which it may use until it ends.
  template <class Routine, class... Arguments>
  void start_in(WorkspaceBytes bytes, Routine routine, Arguments... arguments) {
    // Even a tiny matrix needs several MiB, which a low memory limit may not have.
    const bool small = bytes.device <= Device::kStateBytes;
    const Storage pooled(small ? 0 : bytes.device);
    void* on_device = small ? device_.partial_states : pooled.data();
    std::vector<char> on_host(bytes.host);
    check(cudaMemsetAsync(info_, 0, sizeof(int), device_.stream), "factorising");
    check(routine(handle_, options_, arguments..., on_device, bytes.device, on_host.data(),
                  bytes.host, info_));
    if (!on_host.empty()) {
      check(cudaStreamSynchronize(device_.stream), "factorising");
    }
  }

  // Waits for the routine's outcome.
  template <class Routine, class... Arguments>
  int run_in(WorkspaceBytes bytes, Routine routine, Arguments... arguments) {
    start_in(bytes, routine, arguments...);
    int info = 0;
    check(cudaMemcpyAsync(&info, info_, sizeof(int), cudaMemcpyDeviceToHost, device_.stream),
          "factorising");
    check(cudaStreamSynchronize(device_.stream), "factorising");
    return checked_outcome(info);
  }

  // For a routine that takes the same arguments as the query for its workspace.
  template <class Query, class Routine, class... Arguments>
  int run(Query query, Routine routine, Arguments... arguments) {
    return run_in(sized(query, arguments...), routine, arguments...);
  }

  Device device_;
  cusolverDnHandle_t handle_;
  cusolverDnParams_t options_;
  int* info_ = nullptr;
};

}  // namespace

AlgebraBackend& algebra(const Device& device) {
  static SolverAlgebra routines(device);
  return routines;
}

}  // namespace cuarray::cuda
