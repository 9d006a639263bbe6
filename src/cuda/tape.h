// Writes a kernel as a tape for the interpreter of inst/kernels/engine/interpreter.cuh.
#pragma once

#include <optional>
#include <vector>

#include "core/fusion/kernel.h"
#include "cuda/compiler.h"
#include "cuda/device.h"

namespace cuarray::cuda {

Source interpreter_source();

// It serves all the kernels that have one structure.
class TapeWriter {
 public:
  // There is none for a user's program, or for more live values than the interpreter has room for.
  static std::optional<TapeWriter> of(const Kernel& kernel);

  // The tape with this kernel's arguments, for the next launch on the device's stream.
  tape::Tape write(const Kernel& kernel, const Device& device);
  [[nodiscard]] std::size_t shared_bytes() const;

 private:
  std::vector<tape::Word> words_;
  int steps_ = 0;
  int registers_ = 0;
  int width_ = 0;
  tape::Operand value_ = 0;
  tape::Operand target_ = 0;
};

}  // namespace cuarray::cuda
