#include "cpu/first_value.h"

#include <vector>

#include "core/base/error.h"
#include "core/fusion/planner.h"
#include "core/runtime/runtime.h"
#include "cpu/steps.h"

namespace cuarray::cpu {

std::optional<Scalar> first_value(const Node& node) {
  if (node.length == 0) {
    return std::nullopt;
  }
  Kernel kernel;
  try {
    kernel = plan(node);
  } catch (const Error&) {
    // It reads values that a later write has displaced.
    return std::nullopt;
  }
  // Register 0 is the position.
  std::vector<Scalar> registers(kernel.code.size());
  const auto read = [&](Register from) { return from == kNoRegister ? nullptr : &registers[from]; };
  for (std::size_t index = 1; index < kernel.code.size(); ++index) {
    const Instruction& step = kernel.code[index];
    const Scalar* b = step.takes_argument() ? &kernel.arguments[step.b] : read(step.b);
    if (step.code == Code::load) {
      const std::size_t size = element_bytes(step.type);
      const char* element = b->as<const char*>() + registers[step.a].as<Length>() * size;
      backend().download(&registers[index], element, size);
    } else {
      step_for(kernel, index)({&registers[index], read(step.a), b, read(step.c), read(step.d), 1});
    }
  }
  return registers[kernel.value];
}

}  // namespace cuarray::cpu
