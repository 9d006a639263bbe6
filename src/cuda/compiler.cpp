#include "cuda/compiler.h"

#include <nvrtc.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "core/base/error.h"
#include "core/runtime/counters.h"
#include "core/runtime/disk_cache.h"
#include "core/runtime/kernel_headers.h"
#include "core/runtime/runtime.h"
#include "cuda/source.h"

namespace cuarray::cuda {
namespace {

void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) {
    throw Error(status == NVRTC_ERROR_OUT_OF_MEMORY ? Fault::memory : Fault::compile,
                std::string("NVRTC failed: ") + nvrtcGetErrorString(status));
  }
}

struct Request {
  const std::string& source;
  // Without contraction, + - * / and sqrt give R's results bit for bit.
  bool allows_fma;
  // The user wrote part of it, and needs the compiler's words and not our source.
  bool is_user_code;
  std::vector<std::string> names;
};

std::string nvrtc_version() {
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor));
  return std::to_string(major) + "." + std::to_string(minor);
}

std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers(strings.size());
  std::transform(strings.begin(), strings.end(), pointers.begin(),
                 [](const std::string& text) { return text.c_str(); });
  return pointers;
}

// The card's own capability if NVRTC knows it, and otherwise the nearest below.
int nearest_supported(int capability) {
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> supported(count);
  check(nvrtcGetSupportedArchs(supported.data()));
  const auto above = std::upper_bound(supported.begin(), supported.end(), capability);
  return above == supported.begin() ? capability : *std::prev(above);
}

template <class GetSize, class Get>
std::string output_of(nvrtcProgram program, GetSize get_size, Get get) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  check(get(program, bytes.data()));
  return bytes;
}

// The symbol of each name, on a line of its own, followed by the code.
std::string run_nvrtc(const Request& request, const std::vector<std::string>& options,
                      bool native) {
  const KernelHeaders& headers = kernel_headers();
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, request.source.c_str(), "kernel.cu",
                           static_cast<int>(headers.names.size()), c_strings(headers.texts).data(),
                           c_strings(headers.names).data()));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                            nvrtcDestroyProgram);
  for (const std::string& name : request.names) {
    check(nvrtcAddNameExpression(program, name.c_str()));
  }
  const nvrtcResult status =
      nvrtcCompileProgram(program, static_cast<int>(options.size()), c_strings(options).data());
  if (status != NVRTC_SUCCESS) {
    std::string log = output_of(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
    log.erase(log.find('\0'));
    throw Error(Fault::compile, request.is_user_code
                                    ? log
                                    : std::string("a generated kernel did not compile (") +
                                          nvrtcGetErrorString(status) + "):\n" + log + "\n" +
                                          request.source);
  }
  std::string symbols;
  for (const std::string& name : request.names) {
    const char* symbol = nullptr;
    check(nvrtcGetLoweredName(program, name.c_str(), &symbol));
    symbols += std::string(symbol) + "\n";
  }
  return symbols + (native ? output_of(program, nvrtcGetCUBINSize, nvrtcGetCUBIN)
                           : output_of(program, nvrtcGetPTXSize, nvrtcGetPTX));
}

std::string compile(const Request& request, int capability) {
  static const std::string identity = nvrtc_version() + " " + kernel_headers().digest;
  const int target = nearest_supported(capability);
  const bool native = target == capability;
  const std::vector<std::string> options{
      "--std=c++17", request.allows_fma ? "--fmad=true" : "--fmad=false",
      "--device-as-default-execution-space",
      (native ? "-arch=sm_" : "-arch=compute_") + std::to_string(target)};
  std::string key = identity;
  for (const std::vector<std::string>* words : {&options, &request.names}) {
    for (const std::string& word : *words) {
      key += " " + word;
    }
  }
  key += "\n" + request.source;

  const DiskCache cache(settings().cache_directory);
  std::string code = cache.find(key);
  if (code.empty()) {
    record_event(Event::compile, 0, [&] { code = run_nvrtc(request, options, native); });
    cache.keep(key, code);
  }
  return code;
}

}  // namespace

std::string compile_source(const std::string& source, int capability) {
  return compile({source, false, false, {}}, capability);
}

std::string compile_kernel(const Kernel& kernel, int capability) {
  const bool is_user_code = kernel.program != nullptr;
  return compile(
      {generate_source(kernel), is_user_code && kernel.program->allows_fma, is_user_code, {}},
      capability);
}

NamedCode compile_module(const std::string& source, const std::vector<std::string>& names,
                         int capability, bool allows_fma) {
  NamedCode named{compile({source, allows_fma, true, names}, capability), {}};
  while (named.symbols.size() < names.size()) {
    const std::size_t end = named.code.find('\n');
    named.symbols.push_back(named.code.substr(0, end));
    named.code.erase(0, end + 1);
  }
  return named;
}

}  // namespace cuarray::cuda
