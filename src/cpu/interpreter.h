// Runs a kernel's code on blocks of elements that fit the processor's cache.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/fusion/kernel.h"
#include "cpu/steps.h"

namespace cuarray::cpu {

constexpr Length kBlockLength = 512;
// The elements in one chunk of a thread's work.
constexpr Length kChunkLength = Length{1} << 16;

// One thread's registers.
class Interpreter {
 public:
  Interpreter(const Kernel& kernel, const std::vector<Step>& steps);

  // Computes positions first, ..., first + count - 1, at most kBlockLength of them.
  void run(Length first, Length count);

  [[nodiscard]] const void* contents(Register index) const { return contents_[index]; }
  template <class T>
  [[nodiscard]] const T* values() const {
    return static_cast<const T*>(contents_[kernel_->value]);
  }
  [[nodiscard]] const Length* targets() const {
    return static_cast<const Length*>(contents_[kernel_->target]);
  }

 private:
  void execute(std::size_t index, Length count);

  const Kernel* kernel_;
  const std::vector<Step>* steps_;
  Length capacity_;
  // Clearing it would take as long as a short kernel.
  std::unique_ptr<scalar::Complex[]> space_;  // NOLINT(modernize-avoid-c-arrays)
  // Where each register's values are: in `space_`, or in an array that is read in order.
  std::vector<const void*> contents_;
};

// Calls work(interpreter, chunk) for each chunk, on up to `threads` threads. An interrupt that
// is being watched for skips the rest.
void for_each_chunk(const Kernel& kernel, const std::vector<Step>& steps, Length chunks,
                    int threads, const std::function<void(Interpreter&, Length)>& work);

}  // namespace cuarray::cpu
