#include "core/kernel.h"

namespace cuarray {

std::string Kernel::structure() const {
  std::string key;
  key.reserve(16 * (code.size() + 1));
  const auto put = [&key](auto... fields) {
    (key.append(reinterpret_cast<const char*>(&fields), sizeof(fields)), ...);
  };
  put(task, reduction.reducer, wide, value, target);
  for (const Instruction& step : code) {
    put(step.code, step.type, step.op, step.formula, step.a, step.b, step.c, step.d);
  }
  return key;
}

}  // namespace cuarray
