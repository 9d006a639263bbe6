#include "core/fusion/kernel.h"

#include <algorithm>
#include <array>

namespace cuarray {

std::string Kernel::structure() const {
  std::string key;
  key.reserve(16 * (code.size() + 1));
  const auto put = [&key](auto... fields) {
    std::array<char, (sizeof(fields) + ...)> packed;
    char* next = packed.data();
    ((next = std::copy_n(reinterpret_cast<const char*>(&fields), sizeof(fields), next)), ...);
    key.append(packed.data(), packed.size());
  };
  put(task, reduction.reducer, wide, value, target);
  for (const Instruction& step : code) {
    put(step.code, step.type, step.op, step.formula, step.a, step.b, step.c, step.d,
        step.has_number);
  }
  if (program != nullptr) {
    put(program->allows_fma, program->words.size(), program->inputs.size());
    for (const Register input : program->inputs) {
      put(input);
    }
    key += program->source;
  }
  return key;
}

bool has_code(const Kernel& kernel, Code code) {
  return std::any_of(kernel.code.begin(), kernel.code.end(),
                     [code](const Instruction& step) { return step.code == code; });
}

}  // namespace cuarray
