// All that a back end does. Work runs in the order in which it was asked for, and may still be
// running when a call returns.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/fusion/kernel.h"
#include "core/fusion/slice_program.h"
#include "core/memory/host_memory.h"

namespace cuarray {

// A column-major matrix in a back end's memory, as BLAS reads it.
struct MatrixOperand {
  const void* data;
  Length leading;
  bool transposed;
};

// out = left %*% right, which is rows x depth times depth x columns. No size is zero.
struct MatrixProduct {
  DType type;
  MatrixOperand left;
  MatrixOperand right;
  Length rows;
  Length depth;
  Length columns;
  // `right` is the transpose of `left`. The result must then be exactly symmetric.
  bool symmetric;
  void* out;
  // The product is added to `out`.
  bool accumulates = false;
  // A factor for each row of `right`, in a cross-product of doubles that
  // Backend::supports_row_weights().
  const double* weights = nullptr;
  // It may run beside the work just before it, which is a product that Backend::can_capture().
  bool may_overlap = false;
};

struct BlasCall;

struct DeviceInfo {
  std::string name;
  std::string capability;
  double memory_bytes;
};

// A back end's ready form of all the kernels that have one structure.
class Executable {
 public:
  virtual ~Executable() = default;
  virtual void launch(const Kernel& kernel) = 0;
  // Whether it took a compiler to make, or soon will.
  [[nodiscard]] virtual bool is_worth_keeping() const { return true; }
  // Whether its launches can be captured. If not, it may start on what that takes.
  virtual bool prepare_for_capture(const Kernel& /*kernel*/) { return true; }
};

// Areas with an interface of their own, each in core/<area>/backend.h.
class AlgebraBackend;
class OrderingBackend;
class SignalsBackend;
class SparseBackend;
class GeometryBackend;
class BatchBackend;

class Backend {
 public:
  // Memory outside the pool, so that arrays can be read piecewise when the pool is full.
  static constexpr std::size_t kScratchBytes = std::size_t{4} << 20;

  virtual ~Backend() = default;
  [[nodiscard]] virtual const char* name() const = 0;
  [[nodiscard]] virtual std::vector<DeviceInfo> devices() const = 0;
  // The hardware limits of the device in use, by name.
  [[nodiscard]] virtual std::vector<std::pair<std::string, double>> limits() const { return {}; }

  [[nodiscard]] virtual bool emulates_doubles() const { return false; }

  // What arrays may hold in all. It follows what other programs take, as of the last survey.
  [[nodiscard]] virtual std::size_t capacity() const = 0;
  virtual void survey_memory() {}
  // Gives null if there is no room.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* data, std::size_t bytes) noexcept = 0;
  // Advice: allocations of this many more bytes are expected soon.
  virtual void reserve(std::size_t bytes) = 0;
  // Hands released memory back to the system.
  virtual void trim() = 0;
  virtual void* scratch() = 0;
  // Room for one element of any type, which kernels and the host can both read and write.
  virtual void* mailbox() = 0;

  // The host memory is no longer in use when these return.
  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;
  virtual void wait() = 0;
  // Whether wait() would return at once.
  virtual bool is_idle() { return true; }
  // The cudaStream_t on which all work is queued, or null on the host.
  virtual void* stream() = 0;

  // While this is on, allocate() gives memory that no running work uses, and upload_block() fills
  // such memory without waiting for the work that was asked for since the block before.
  virtual void set_streaming(bool /*on*/) noexcept {}
  virtual void upload_block(void* to, const StridedHostMemory& from, std::size_t bytes) = 0;

  virtual std::unique_ptr<Executable> compile(const Kernel& kernel) = 0;
  // Null if the back end gains nothing by it.
  virtual std::unique_ptr<SliceExecutable> compile_slices(const SliceProgram& /*program*/) {
    return nullptr;
  }
  // About how many arithmetic operations one launch should have at most.
  [[nodiscard]] virtual double operations_in_launch() const { return 1e11; }
  // One launch that does all the launches and products which `work` asks for, or else nothing.
  // Either way none of them has been done.
  virtual std::function<void()> capture(const std::function<void()>& /*work*/) { return nullptr; }
  virtual bool can_capture(const MatrixProduct& /*product*/) { return false; }
  // Writes the 1-based positions of the mask's nonzero elements, as position_type(length).
  virtual void find_nonzero(const int* mask, Length length, void* out) = 0;
  virtual void multiply(const MatrixProduct& product) = 0;
  // Whether multiply() takes weights for the cross-product of a matrix of this shape with itself.
  virtual bool supports_row_weights(Length rows, Length columns) = 0;
  virtual void run_blas(const BlasCall& call) = 0;

  virtual AlgebraBackend& algebra() = 0;
  virtual OrderingBackend& ordering() = 0;
  virtual SignalsBackend& signals() = 0;
  virtual SparseBackend& sparse_algebra() = 0;
  virtual GeometryBackend& geometry() = 0;
  virtual BatchBackend& batches() = 0;
};

}  // namespace cuarray
