#include "cuda/slices.h"

#include <string>
#include <unordered_map>
#include <utility>

#include "cuda/backend.h"
#include "cuda/executable.h"
#include "cuda/loaded_code.h"
#include "cuda/slice_source.h"

namespace cuarray::cuda {
namespace {

// A launch takes 4 KB of arguments.
constexpr std::size_t kMostWords = 500;

class SliceKernel final : public SliceExecutable {
 public:
  SliceKernel(SliceSource source, int team) : source_(std::move(source)), team_(team) {}

  bool is_ready(double seconds) override {
    static auto& known = *new std::unordered_map<std::string, SpecialisedCode>;
    if (kernel_ == nullptr) {
      const Device& device = running_device();
      LoadedCode* code = known[source_.text].choose([this] { return Source{source_.text}; },
                                                    &interpreter(device), seconds, device);
      kernel_ = code != nullptr ? code->kernel("run_slices") : nullptr;
    }
    return kernel_ != nullptr;
  }

  void launch(const SliceCall& call) override {
    std::vector<std::uint64_t> words;
    const auto add = [&words](auto... fields) {
      words.insert(words.end(), {scalar::same_bits<std::uint64_t>(fields)...});
    };
    for (const SliceCall::Given& array : call.given) {
      add(array.data, array.slice_stride, array.element_stride);
    }
    for (void* output : call.outputs) {
      add(output);
    }
    add(call.slices, call.rounds, call.key_shift, call.key_step);
    words.insert(words.end(), source_.values.begin(), source_.values.end());
    const int threads = team_ == 1 ? kSlicesInBlock : team_;
    void* parameter = words.data();
    check(cudaLaunchKernel(kernel_, dim3(ceil_div(call.slices * team_, threads)), dim3(threads),
                           &parameter, 0, running_device().stream),
          "launching a kernel");
  }

 private:
  SliceSource source_;
  int team_;
  cudaKernel_t kernel_ = nullptr;
};

}  // namespace

std::unique_ptr<SliceExecutable> compile_slices(const SliceProgram& program) {
  SliceSource source = generate_source(program);
  // No array takes more than four.
  if (source.values.size() + 4 * (program.arrays.size() + 1) > kMostWords) {
    return nullptr;
  }
  return std::make_unique<SliceKernel>(std::move(source), program.team);
}

void compile_only(const SliceProgram& program, int capability) {
  Compilation({generate_source(program).text}, capability).code();
}

}  // namespace cuarray::cuda
