#include <cufft.h>

#include <algorithm>
#include <list>
#include <string>

#include "core/memory/pool.h"
#include "core/signals/backend.h"
#include "cuda/areas.h"
#include "cuda/correlate.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

// A plan takes milliseconds to make, and holds tables in memory that is outside the pool.
constexpr std::size_t kMaxPlans = 12;

// cuFFT reports some failed allocations as internal errors.
bool may_lack_memory(cufftResult status) {
  return status == CUFFT_ALLOC_FAILED || status == CUFFT_INTERNAL_ERROR;
}

void check_fft(cufftResult status) {
  if (status != CUFFT_SUCCESS) {
    cudaGetLastError();
    throw Error(may_lack_memory(status) ? Fault::memory : Fault::device,
                "cuFFT failed with status " + std::to_string(status) +
                    (may_lack_memory(status) ? ", probably for lack of memory" : ""));
  }
}

cufftType fft_type(DType type) {
  switch (type) {
    case DType::cfloat:
      return CUFFT_C2C;
    case DType::complex:
      return CUFFT_Z2Z;
    case DType::logical:
    case DType::integer:
    case DType::float32:
    case DType::float64:
    case DType::index:
      break;
  }
  unexpected_type(type, "a Fourier transform");
}

struct Plan {
  DType type;
  std::vector<Length> extents;
  Length batch;
  cufftHandle handle = 0;
  std::size_t work_bytes = 0;
};

cufftResult make(Plan& plan) {
  const cufftType type = fft_type(plan.type);
  check_fft(cufftCreate(&plan.handle));
  // cuFFT lists the fastest dimension last.
  std::vector<Length> extents(plan.extents.rbegin(), plan.extents.rend());
  cufftResult status = cufftSetAutoAllocation(plan.handle, 0);
  if (status == CUFFT_SUCCESS) {
    status = cufftMakePlanMany64(plan.handle, static_cast<int>(extents.size()), extents.data(),
                                 nullptr, 1, 0, nullptr, 1, 0, type, plan.batch, &plan.work_bytes);
  }
  if (status != CUFFT_SUCCESS) {
    cufftDestroy(plan.handle);
  }
  return status;
}

class CudaSignals final : public SignalsBackend {
 public:
  explicit CudaSignals(cudaStream_t stream) : stream_(stream) {}

  [[nodiscard]] std::size_t max_dimensions() const override { return 3; }

  void transform(const Transform& transform) override {
    // Allocating may run R's finalizers, and so other transforms. The plan is looked up after it.
    const Storage work(plan_for(transform).work_bytes);
    const cufftHandle handle = plan_for(transform).handle;
    check_fft(cufftSetStream(handle, stream_));
    if (work.bytes() > 0) {
      check_fft(cufftSetWorkArea(handle, work.data()));
    }
    void* in = const_cast<void*>(transform.in);
    const int direction = transform.inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
    check_fft(fft_type(transform.type) == CUFFT_C2C
                  ? cufftExecC2C(handle, static_cast<cufftComplex*>(in),
                                 static_cast<cufftComplex*>(transform.out), direction)
                  : cufftExecZ2Z(handle, static_cast<cufftDoubleComplex*>(in),
                                 static_cast<cufftDoubleComplex*>(transform.out), direction));
  }

  void correlate(const Correlation& correlation) override {
    cuda::correlate(correlation, running_device());
  }

 private:
  const Plan& plan_for(const Transform& transform) {
    const auto found = std::find_if(plans_.begin(), plans_.end(), [&](const Plan& plan) {
      return plan.type == transform.type && plan.extents == transform.extents &&
             plan.batch == transform.batch;
    });
    if (found != plans_.end()) {
      plans_.splice(plans_.begin(), plans_, found);
      return plans_.front();
    }
    keep_plans(kMaxPlans - 1);
    Plan plan{transform.type, transform.extents, transform.batch};
    cufftResult status = make(plan);
    if (may_lack_memory(status)) {
      cudaGetLastError();
      keep_plans(0);
      trim_memory();
      status = make(plan);
    }
    check_fft(status);
    return plans_.emplace_front(std::move(plan));
  }

  void keep_plans(std::size_t count) {
    for (; plans_.size() > count; plans_.pop_back()) {
      check(cudaStreamSynchronize(stream_), "computing");
      cufftDestroy(plans_.back().handle);
    }
  }

  cudaStream_t stream_;
  // The latest used comes first. None is destroyed at exit, when CUDA may have shut down.
  std::list<Plan> plans_;
};

}  // namespace

SignalsBackend& signals(const Device& device) {
  static CudaSignals routines(device.stream);
  return routines;
}

}  // namespace cuarray::cuda
