// Writes a kernel as bytecode for the interpreter of inst/kernels/engine/interpreter.cuh.
#pragma once

#include <optional>
#include <vector>

#include "core/fusion/kernel.h"
#include "cuda/compiler.h"
#include "cuda/device.h"

namespace cuarray::cuda {

Source interpreter_source();

// It serves all the kernels that have one structure.
class BytecodeWriter {
 public:
  // There is none for a user's program, or for more live values than the interpreter has room for.
  static std::optional<BytecodeWriter> of(const Kernel& kernel);

  // The bytecode with this kernel's arguments, for the next launch on the device's stream.
  bytecode::Bytecode write(const Kernel& kernel, const Device& device);
  [[nodiscard]] std::size_t shared_bytes() const;

 private:
  std::vector<bytecode::Word> words_;
  int steps_ = 0;
  int registers_ = 0;
  int width_ = 0;
  bytecode::Operand value_ = 0;
  bytecode::Operand target_ = 0;
};

}  // namespace cuarray::cuda
