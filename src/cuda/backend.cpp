#include "cuda/backend.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <unordered_map>
#include <utility>

#include "core/runtime/fork.h"
#include "core/runtime/runtime.h"
#include "cuda/areas.h"
#include "cuda/blas.h"
#include "cuda/capture.h"
#include "cuda/card.h"
#include "cuda/compact.h"
#include "cuda/compiler.h"
#include "cuda/emulation.h"
#include "cuda/executable.h"
#include "cuda/limits.h"
#include "cuda/slices.h"
#include "cuda/small_product.h"
#include "cuda/status.h"
#include "cuda/tall_product.h"
#include "cuda/transfer.h"

namespace cuarray::cuda {
namespace {

// Left free for the code and workspaces of the vendor's libraries, and a share for other programs.
std::size_t spared_bytes(std::size_t total) {
  return std::min(std::size_t{1} << 30, total / 8) + total / 32;
}

// The driver takes as long over a block as over a launch, so blocks are kept for their next use.
// All work is on one stream, which makes that safe at once. Large ones are kept only until a large
// size is asked for that none has.
constexpr std::size_t kLargestSmallBytes = std::size_t{1} << 20;
constexpr std::size_t kMaxSpareBytes = std::size_t{256} << 20;
constexpr std::size_t kMaxSpares = 65536;

cudaDeviceProp properties_of(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "describing a device");
  return properties;
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, settings().device), "describing a device");
  return value;
}

Device described_device() {
  Device device;
  device.capability = 10 * attribute(cudaDevAttrComputeCapabilityMajor) +
                      attribute(cudaDevAttrComputeCapabilityMinor);
  const std::string problem =
      card_problem(device.capability, attribute(cudaDevAttrMemoryPoolsSupported) != 0,
                   supported_capabilities().front(), {CUARRAY_CAPABILITIES});
  if (!problem.empty()) {
    throw Error(Fault::device, problem);
  }
  device.multiprocessors = attribute(cudaDevAttrMultiProcessorCount);
  // It is 2 on a card for computing, and 32 or 64 on one for graphics.
  const bool is_slow = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio) >= 16;
  const When emulation = settings().emulation;
  device.cuts_products = is_slow || attribute(cudaDevAttrKernelExecTimeout) != 0;
  device.emulates = (emulation == When::worthwhile ? is_slow : emulation == When::always) &&
                    can_emulate(device.capability);
  return device;
}

class CudaBackend final : public Backend {
 public:
  CudaBackend() {
    check(cudaGetDeviceCount(&device_count_), "looking for a GPU");
    device_ = described_device();
    check(cudaSetDevice(settings().device), "starting the GPU");
    check(cudaStreamCreateWithFlags(&device_.stream, cudaStreamNonBlocking), "starting the GPU");
    check(cudaStreamCreateWithFlags(&block_stream_, cudaStreamNonBlocking), "starting the GPU");
    check(cudaEventCreateWithFlags(&before_block_, cudaEventDisableTiming), "starting the GPU");

    // A pool of our own, so that keeping its memory changes nothing for other CUDA code.
    cudaMemPoolProps pool{};
    pool.allocType = cudaMemAllocationTypePinned;
    pool.location.type = cudaMemLocationTypeDevice;
    pool.location.id = settings().device;
    check(cudaMemPoolCreate(&pool_, &pool), "creating the memory pool");
    std::uint64_t keep = std::numeric_limits<std::uint64_t>::max();
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep),
          "creating the memory pool");

    check(cudaMalloc(&device_.partial_states, Device::kStateBytes), "reserving scratch memory");
    check(cudaMalloc(&scratch_, kScratchBytes), "reserving scratch memory");
    check(cudaHostAlloc(&mailbox_, sizeof(Scalar), cudaHostAllocMapped),
          "reserving scratch memory");
    survey_memory();
  }

  [[nodiscard]] const char* name() const override { return "cuda"; }

  [[nodiscard]] std::vector<DeviceInfo> devices() const override {
    require_own_process();
    std::vector<DeviceInfo> found;
    for (int ordinal = 0; ordinal < device_count_; ++ordinal) {
      const cudaDeviceProp properties = properties_of(ordinal);
      found.push_back({properties.name,
                       std::to_string(properties.major) + "." + std::to_string(properties.minor),
                       static_cast<double>(properties.totalGlobalMem)});
    }
    return found;
  }

  [[nodiscard]] std::vector<std::pair<std::string, double>> limits() const override {
    return device_limits();
  }

  [[nodiscard]] std::size_t capacity() const override { return capacity_; }

  void survey_memory() override {
    std::size_t free = 0;
    std::size_t total = 0;
    static_cast<void>(device());
    check(cudaMemGetInfo(&free, &total), "measuring free memory");
    const std::size_t in_reach = free + pool_bytes(cudaMemPoolAttrReservedMemCurrent);
    capacity_ = in_reach - std::min(spared_bytes(total), in_reach / 2);
  }

  [[nodiscard]] bool emulates_doubles() const override { return device_.emulates; }
  [[nodiscard]] double operations_in_launch() const override {
    return device_.operations_in_launch();
  }

  void* allocate(std::size_t bytes) override {
    Spares& spares = spares_for(bytes);
    if (const auto spare = spares.blocks.find(bytes); spare != spares.blocks.end() && !streaming_) {
      require_own_process();
      spares.bytes -= bytes;
      return spares.blocks.extract(spare).mapped();
    }
    void* data = nullptr;
    cudaStream_t computing = device().stream;
    if (&spares == &large_spares_) {
      free_spares(spares);
      has_streamed_ = has_streamed_ || streaming_;
    }
    const cudaError_t status =
        cudaMallocFromPoolAsync(&data, bytes, pool_, streaming_ ? block_stream_ : computing);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return nullptr;
    }
    check(status, "allocating memory");
    if (streaming_) {
      check(cudaStreamSynchronize(block_stream_), "allocating memory");
    }
    return data;
  }

  void release(void* data, std::size_t bytes) noexcept override {
    if (in_forked_child()) {
      return;
    }
    if (has_streamed_ && bytes > kLargestSmallBytes) {
      cudaFreeAsync(data, device_.stream);
      return;
    }
    Spares& spares = spares_for(bytes);
    if (&spares == &small_spares_ &&
        (spares.bytes + bytes > kMaxSpareBytes || spares.blocks.size() >= kMaxSpares)) {
      free_spares(spares);
    }
    spares.blocks.emplace(bytes, data);
    spares.bytes += bytes;
  }

  void reserve(std::size_t bytes) override {
    const std::size_t in_use = pool_bytes(cudaMemPoolAttrUsedMemCurrent) - large_spares_.bytes;
    if (pool_bytes(cudaMemPoolAttrReservedMemCurrent) - in_use < bytes) {
      if (void* data = allocate(bytes)) {
        cudaFreeAsync(data, device_.stream);
      }
    }
  }

  void trim() override {
    free_spares(small_spares_);
    free_spares(large_spares_);
    has_streamed_ = false;
    wait();
    check(cudaMemPoolTrimTo(pool_, 0), "trimming the memory pool");
  }

  void* scratch() override { return scratch_; }
  void* mailbox() override { return mailbox_; }

  void upload(void* to, const void* from, std::size_t bytes) override {
    transfers_.upload(to, {from, bytes, bytes}, bytes, device().stream);
  }
  void download(void* to, const void* from, std::size_t bytes) override {
    transfers_.download(to, from, bytes, device().stream);
  }
  void wait() override { check(cudaStreamSynchronize(device().stream), "computing"); }
  bool is_idle() override { return cudaStreamQuery(device().stream) != cudaErrorNotReady; }
  void* stream() override { return device().stream; }

  void set_streaming(bool on) noexcept override { streaming_ = on; }
  void upload_block(void* to, const StridedHostMemory& from, std::size_t bytes) override {
    cudaStream_t computing = device().stream;
    // The host stays at most one block ahead, or released blocks would pile up unused.
    check(cudaEventSynchronize(before_block_), "computing");
    check(cudaEventRecord(before_block_, computing), "uploading");
    transfers_.upload(to, from, bytes, block_stream_);
    check(cudaStreamSynchronize(block_stream_), "uploading");
  }

  std::unique_ptr<Executable> compile(const Kernel& kernel) override {
    return make_executable(kernel, device());
  }
  std::unique_ptr<SliceExecutable> compile_slices(const SliceProgram& program) override {
    return cuda::compile_slices(program);
  }
  std::function<void()> capture(const std::function<void()>& work) override {
    return cuda::capture(work, device());
  }
  // cuBLAS has another workspace under a capture, and does not promise the same bits then.
  bool can_capture(const MatrixProduct& product) override {
    return is_small(product) && !is_emulated(product, device_);
  }
  void find_nonzero(const int* mask, Length length, void* out) override {
    cuda::find_nonzero(mask, length, out, device());
  }
  void multiply(const MatrixProduct& product) override { cuda::multiply(product, device()); }
  bool supports_row_weights(Length rows, Length columns) override {
    return !device_.emulates && is_tall(rows, columns, device());
  }
  void run_blas(const BlasCall& call) override { cuda::run_blas(call, device()); }

  AlgebraBackend& algebra() override { return cuda::algebra(device()); }
  OrderingBackend& ordering() override { return cuda::ordering(device()); }
  SignalsBackend& signals() override { return cuda::signals(device()); }
  SparseBackend& sparse_algebra() override { return cuda::sparse_algebra(device()); }
  GeometryBackend& geometry() override { return cuda::geometry(); }
  BatchBackend& batches() override { return cuda::batches(device()); }

  [[nodiscard]] const Device& device() const {
    require_own_process();
    // CUDA keeps the choice for each thread, and other packages may change it or bring threads.
    cudaSetDevice(settings().device);
    return device_;
  }

 private:
  struct Spares {
    std::unordered_multimap<std::size_t, void*> blocks;
    std::size_t bytes = 0;
  };

  Spares& spares_for(std::size_t bytes) noexcept {
    return bytes > kLargestSmallBytes ? large_spares_ : small_spares_;
  }

  void free_spares(Spares& spares) const noexcept {
    for (const auto& [bytes, data] : std::exchange(spares, {}).blocks) {
      cudaFreeAsync(data, device_.stream);
    }
  }

  [[nodiscard]] std::uint64_t pool_bytes(cudaMemPoolAttr which) const {
    require_own_process();
    std::uint64_t bytes = 0;
    check(cudaMemPoolGetAttribute(pool_, which, &bytes), "reading the memory pool");
    return bytes;
  }

  Device device_;
  int device_count_ = 0;
  std::size_t capacity_ = 0;
  cudaMemPool_t pool_ = nullptr;
  Spares small_spares_;
  Spares large_spares_;
  void* scratch_ = nullptr;
  void* mailbox_ = nullptr;
  Transfers transfers_;
  bool streaming_ = false;
  // Since the last trim. The other stream can use only what the driver has been given back.
  bool has_streamed_ = false;
  cudaStream_t block_stream_ = nullptr;
  cudaEvent_t before_block_ = nullptr;
};

}  // namespace

bool is_built() { return true; }

int count_devices() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

std::unique_ptr<Backend> start() { return std::make_unique<CudaBackend>(); }

void finish_compiling() {
  require_own_process();
  Compilation::finish_all();
}

void compile_only(const Kernel& kernel, int capability) {
  Compilation(source_of(kernel), capability).code();
}

const Device& running_device() { return dynamic_cast<const CudaBackend&>(backend()).device(); }

}  // namespace cuarray::cuda
