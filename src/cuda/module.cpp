#include "cuda/module.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string_view>
#include <unordered_map>

#include "core/runtime/counters.h"
#include "core/runtime/runtime.h"
#include "cuda/compiler.h"
#include "cuda/device.h"
#include "cuda/loaded_code.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

// A kernel with C linkage has no types in its symbol, so they are read from an instance of this.
constexpr std::string_view kWitness = "cuarray_type_of";

// The symbols are each kernel's, followed by those of their witnesses.
Source source_of(const Module& module) {
  std::vector<std::string> names = module.kernels;
  for (const std::string& kernel : module.kernels) {
    names.push_back(std::string(kWitness) + "<decltype(" + kernel + ")>");
  }
  return {"template <class> __global__ void " + std::string(kWitness) + "() {}\n" + module.source,
          module.allows_fma, true, names};
}

std::string witnessed_type(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  const std::string name = text ? text.get() : symbol;
  const std::size_t start = name.find('<') + 1;
  return name.substr(start, name.rfind('>') - start);
}

// A module is loaded once, so that its kernels share its __device__ variables.
cudaKernel_t entry_of(const Module& module, std::size_t kernel, const Device& device) {
  static auto& known = *new std::unordered_map<std::string, LoadedCode>;
  std::string key = (module.allows_fma ? "fast " : "exact ") + module.source;
  for (const std::string& name : module.kernels) {
    key += "\n" + name;
  }
  auto found = known.find(key);
  if (found == known.end()) {
    found = known.try_emplace(key, source_of(module), device).first;
  }
  return found->second.kernel(found->second.symbol(kernel));
}

// These refusals are about the numbers that the user gave, and leave the device as it was.
void check_sizes(cudaError_t status) {
  if (status == cudaErrorInvalidValue || status == cudaErrorInvalidConfiguration ||
      status == cudaErrorLaunchOutOfResources) {
    cudaGetLastError();
    throw Error(Fault::argument,
                std::string("this card cannot run the kernel with that 'grid', 'block' and "
                            "'shared': ") +
                    cudaGetErrorString(status));
  }
  check(status, "launching a kernel");
}

}  // namespace

std::vector<std::string> kernel_types(const Module& module, int capability) {
  Compilation code(source_of(module), capability);
  std::vector<std::string> types;
  types.reserve(module.kernels.size());
  for (std::size_t k = 0; k < module.kernels.size(); ++k) {
    types.push_back(witnessed_type(code.symbol(module.kernels.size() + k)));
  }
  return types;
}

void launch(const Module& module, ModuleLaunch& work) {
  const Device& device = running_device();
  cudaKernel_t entry = entry_of(module, work.kernel, device);
  if (work.shared_bytes > 0) {
    check_sizes(cudaKernelSetAttributeForDevice(entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                work.shared_bytes, settings().device));
  }
  std::vector<void*> parameters;
  parameters.reserve(work.arguments.size());
  for (Scalar& argument : work.arguments) {
    parameters.push_back(&argument);
  }
  const auto extents = [](const std::array<unsigned, 3>& n) { return dim3(n[0], n[1], n[2]); };
  record_event(Event::kernel, 0, [&] {
    check_sizes(cudaLaunchKernel(entry, extents(work.grid), extents(work.block), parameters.data(),
                                 work.shared_bytes, device.stream));
    // A fault in the user's code is reported by the call that caused it.
    backend().wait();
  });
}

}  // namespace cuarray::cuda
