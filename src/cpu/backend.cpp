#include "cpu/backend.h"

#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

#include "core/memory/host_memory.h"
#include "core/runtime/counters.h"
#include "cpu/areas.h"
#include "cpu/blas.h"
#include "cpu/executable.h"
#include "cpu/program.h"

namespace cuarray::cpu {
namespace {

template <class Position>
void write_nonzero(const int* mask, Length length, void* out) {
  auto* next = static_cast<Position*>(out);
  for (Length k = 0; k < length; ++k) {
    if (mask[k] != 0) {
      *next++ = static_cast<Position>(k + 1);
    }
  }
}

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] const char* name() const override { return "cpu"; }
  [[nodiscard]] std::vector<DeviceInfo> devices() const override {
    return {{"CPU", "", static_cast<double>(capacity_)}};
  }
  [[nodiscard]] std::size_t capacity() const override { return capacity_; }

  void* allocate(std::size_t bytes) override {
    const auto fits = [bytes](const Spare& spare) { return spare.bytes == bytes; };
    auto* const found = std::find_if(spares_.begin(), spares_.end(), fits);
    return found == spares_.end() ? allocate_host(bytes) : std::exchange(*found, {}).data;
  }

  // A few large blocks are kept, because touching fresh pages costs more than most kernels.
  void release(void* data, std::size_t bytes) noexcept override {
    if (bytes >= kSmallestSpare && bytes <= capacity_ / 16) {
      oldest_ = (oldest_ + 1) % spares_.size();
      data = std::exchange(spares_[oldest_], {data, bytes}).data;
    }
    std::free(data);
  }

  void reserve(std::size_t /*bytes*/) override {}

  void trim() override {
    for (Spare& spare : spares_) {
      std::free(std::exchange(spare, {}).data);
    }
  }

  void* scratch() override {
    scratch_.resize(kScratchBytes / sizeof(Scalar));
    return scratch_.data();
  }
  void* mailbox() override { return &mailbox_; }

  void upload(void* to, const void* from, std::size_t bytes) override {
    copy_in_parallel(to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes) override {
    copy_in_parallel(to, from, bytes);
  }
  void wait() override {}
  void* stream() override { return nullptr; }
  void upload_block(void* to, const StridedHostMemory& from, std::size_t bytes) override {
    copy_in_parallel(to, from, bytes);
  }

  std::unique_ptr<Executable> compile(const Kernel& kernel) override {
    return kernel.program != nullptr ? make_program_executable(kernel) : make_executable(kernel);
  }

  void find_nonzero(const int* mask, Length length, void* out) override {
    (position_type(length) == DType::integer ? write_nonzero<int>
                                             : write_nonzero<double>)(mask, length, out);
  }

  void multiply(const MatrixProduct& product) override { cpu::multiply(product); }
  bool supports_row_weights(Length rows, Length columns) override {
    return cpu::supports_row_weights(rows, columns);
  }
  void run_blas(const BlasCall& call) override { cpu::run_blas(call); }

  AlgebraBackend& algebra() override { return cpu::algebra(); }
  OrderingBackend& ordering() override { return cpu::ordering(); }
  SignalsBackend& signals() override { return cpu::signals(); }
  SparseBackend& sparse_algebra() override { return cpu::sparse_algebra(); }
  GeometryBackend& geometry() override { return cpu::geometry(); }
  BatchBackend& batches() override { return cpu::batches(); }

 private:
  static constexpr std::size_t kSmallestSpare = std::size_t{1} << 20;

  struct Spare {
    void* data = nullptr;
    std::size_t bytes = 0;
  };

  std::size_t capacity_ = physical_memory();
  std::array<Spare, 4> spares_;
  std::size_t oldest_ = 0;
  std::vector<Scalar> scratch_;
  Scalar mailbox_;
};

}  // namespace

std::unique_ptr<Backend> start() { return std::make_unique<CpuBackend>(); }

}  // namespace cuarray::cpu
