#include "cpu/executable.h"

#include <algorithm>
#include <vector>

#include "core/runtime/runtime.h"
#include "cpu/interpreter.h"
#include "cpu/reduce.h"

namespace cuarray::cpu {
namespace {

template <class T>
void write_block(const Kernel& kernel, const Interpreter& interpreter, Length start, Length count) {
  T* out = static_cast<T*>(kernel.out);
  const T* values = interpreter.values<T>();
  if (kernel.target == kNoRegister) {
    std::copy_n(values, count, out + start);
    return;
  }
  for (Length k = 0; k < count; ++k) {
    const Length target = interpreter.targets()[k];
    if (target < 0) {
      continue;
    }
    if constexpr (std::is_same_v<T, double>) {
      out[target] =
          kernel.task == Task::scatter_largest ? std::max(out[target], values[k]) : values[k];
    } else {
      out[target] = values[k];
    }
  }
}

class InterpretedKernel final : public Executable {
 public:
  explicit InterpretedKernel(const Kernel& kernel) {
    for (std::size_t index = 0; index < kernel.code.size(); ++index) {
      steps_.push_back(step_for(kernel, index));
    }
  }

  void launch(const Kernel& kernel) override {
    if (kernel.task == Task::reduce) {
      run_reduction(kernel, steps_);
      return;
    }
    const auto write =
        with_element_type(kernel.value_type(), [](auto x) { return &write_block<decltype(x)>; });
    const int threads = kernel.task == Task::scatter_largest ? 1 : thread_count();
    const Length chunks = (kernel.count + kChunkLength - 1) / kChunkLength;
    for_each_chunk(kernel, steps_, chunks, threads, [&](Interpreter& interpreter, Length chunk) {
      const Length end = std::min(kernel.count, (chunk + 1) * kChunkLength);
      for (Length start = chunk * kChunkLength; start < end; start += kBlockLength) {
        const Length count = std::min(kBlockLength, end - start);
        interpreter.run(kernel.first + start, count);
        write(kernel, interpreter, start, count);
      }
    });
  }

  [[nodiscard]] bool is_worth_keeping() const override { return false; }

 private:
  std::vector<Step> steps_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(const Kernel& kernel) {
  return std::make_unique<InterpretedKernel>(kernel);
}

}  // namespace cuarray::cpu
