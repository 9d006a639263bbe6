#include "cpu/program.h"

#include <dlfcn.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <unordered_map>
#include <vector>

#include "core/base/error.h"
#include "core/runtime/counters.h"
#include "core/runtime/disk_cache.h"
#include "core/runtime/interrupts.h"
#include "core/runtime/kernel_headers.h"
#include "core/runtime/runtime.h"
#include "cpu/interpreter.h"
#include "cpu/traps.h"
#include "program/host.h"

namespace cuarray::cpu {
namespace {

using scalar::HostBlock;
using scalar::HostFold;

// A reduction's parts, and all their states, are bounded. Neither depends on the threads.
constexpr Length kMaxParts = 256;
constexpr Length kMaxStates = Length{1} << 22;

HostCompiler host_compiler{};

constexpr const char* kMapEntries = R"(
extern "C" void cuarray_run(const HostBlock& block) { run_block<Program>(block); }
)";

constexpr const char* kFoldEntries = R"(
extern "C" void cuarray_start(const HostFold& fold) { start_fold<Program>(fold); }
extern "C" void cuarray_fold(const HostBlock& block, const HostFold& fold, long long part) {
  fold_block<Program>(block, fold, part);
}
extern "C" void cuarray_finish(const HostFold& fold, void* out) { finish_fold<Program>(fold, out); }
)";

// Null if this machine cannot load that code.
void* load_library(const std::string& code) {
  const std::string path = host_compiler.unused_path();
  std::ofstream(path, std::ios::binary) << code;
  // The file stays, because the loader knows a library by its place on the disk.
  return dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
}

std::string built_code(const std::string& source) {
  const std::string stem = host_compiler.unused_path();
  std::ofstream(stem + ".cpp") << source;
  record_event(Event::compile, 0, [&] { host_compiler.build(stem + ".cpp", stem + ".so"); });
  std::string code = read_file(stem + ".so");
  std::remove((stem + ".cpp").c_str());
  std::remove((stem + ".so").c_str());
  return code;
}

void* library_of(const std::string& source) {
  static auto& loaded = *new std::unordered_map<std::string, void*>;
  void*& library = loaded[source];
  if (library != nullptr) {
    return library;
  }
  utsname system{};
  uname(&system);
  const std::string key = std::string(system.sysname) + " " + system.machine + " " +
                          kernel_headers().digest + "\n" + source;
  const DiskCache cache(settings().cache_directory);
  if (const std::string code = cache.find(key); !code.empty()) {
    library = load_library(code);
  }
  if (library == nullptr) {
    const std::string code = built_code(source);
    library = load_library(code);
    if (library == nullptr) {
      throw Error(Fault::compile, std::string("a compiled kernel did not load: ") + dlerror());
    }
    cache.keep(key, code);
  }
  return library;
}

class CompiledProgram final : public Executable {
 public:
  explicit CompiledProgram(const Kernel& kernel)
      : library_(library_of("#include \"program/host.h\"\n" + std::string(kernel.program->source) +
                            "\nnamespace cuarray::scalar {" +
                            (kernel.task == Task::reduce ? kFoldEntries : kMapEntries) + "}\n")) {
    for (std::size_t index = 0; index < kernel.code.size(); ++index) {
      steps_.push_back(step_for(kernel, index));
    }
  }

  void launch(const Kernel& kernel) override {
    if (kernel.task == Task::reduce) {
      reduce(kernel);
      return;
    }
    // An element may loop for long, so even a few are shared out.
    const Length chunk =
        std::clamp<Length>(kernel.count / (Length{8} * thread_count()), 1, 8 * kBlockLength);
    const auto run = entry<void(const HostBlock&)>("cuarray_run");
    for_each_block(kernel, chunk, [run](const HostBlock& block, Length /*chunk*/) { run(block); });
  }

 private:
  template <class Function>
  Function* entry(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(library_, name));
  }

  template <class Visit>
  void for_each_block(const Kernel& kernel, Length chunk_length, Visit visit) const {
    const Program& program = *kernel.program;
    ArithmeticTraps traps;
    for_each_chunk(kernel, steps_, ceil_div(kernel.count, chunk_length), thread_count(),
                   [&](Interpreter& interpreter, Length chunk) {
                     std::array<const void*, Program::kMaxInputs> inputs;
                     const Length end = std::min(kernel.count, (chunk + 1) * chunk_length);
                     for (Length first = chunk * chunk_length;
                          first < end && !InterruptWatch::is_interrupted(); first += kBlockLength) {
                       const Length count = std::min(kBlockLength, end - first);
                       interpreter.run(first, count);
                       for (std::size_t k = 0; k < program.inputs.size(); ++k) {
                         inputs[k] = interpreter.contents(program.inputs[k]);
                       }
                       traps.run([&] {
                         visit(HostBlock{program.words.data(), inputs.data(), first, count}, chunk);
                       });
                     }
                   });
    traps.report();
  }

  void reduce(const Kernel& kernel) const {
    const Reduction& shape = kernel.reduction;
    const Length parts = std::max<Length>(
        std::min({kernel.count / (8 * kBlockLength), kMaxParts, kMaxStates / shape.outputs()}), 1);
    std::vector<std::array<double, 3>> states(parts * shape.outputs());
    const HostFold fold{states.data(), shape.inner, shape.length, shape.outputs(), parts};
    entry<void(const HostFold&)>("cuarray_start")(fold);
    const auto add = entry<void(const HostBlock&, const HostFold&, Length)>("cuarray_fold");
    for_each_block(kernel, std::max<Length>(ceil_div(kernel.count, parts), 1),
                   [&](const HostBlock& block, Length part) { add(block, fold, part); });
    ArithmeticTraps traps;
    traps.run([&] { entry<void(const HostFold&, void*)>("cuarray_finish")(fold, kernel.out); });
    traps.report();
  }

  void* library_;
  std::vector<Step> steps_;
};

}  // namespace

void set_host_compiler(HostCompiler compiler) { host_compiler = compiler; }

std::unique_ptr<Executable> make_program_executable(const Kernel& kernel) {
  return std::make_unique<CompiledProgram>(kernel);
}

}  // namespace cuarray::cpu
