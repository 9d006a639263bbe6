#include "cuda/compiler.h"

#include <nvrtc.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>
#include <vector>

#include "core/disk_cache.h"
#include "core/error.h"
#include "core/host_memory.h"
#include "core/runtime.h"
#include "core/statistics.h"

namespace cuarray::cuda {
namespace {

void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) {
    throw Error(status == NVRTC_ERROR_OUT_OF_MEMORY ? Fault::memory : Fault::compile,
                std::string("NVRTC failed: ") + nvrtcGetErrorString(status));
  }
}

// The headers are read once, so that reinstalling the package cannot change a running process.
struct Headers {
  Headers() {
    const std::set<std::filesystem::path> files{
        std::filesystem::directory_iterator(settings().kernel_directory), {}};
    std::string all;
    for (const std::filesystem::path& file : files) {
      names.push_back(file.filename());
      texts.push_back(read_file(file));
      all += texts.back();
    }
    int major = 0;
    int minor = 0;
    check(nvrtcVersion(&major, &minor));
    identity = std::to_string(major) + "." + std::to_string(minor) + " " +
               std::to_string(fingerprint(all.data(), all.size()));
  }

  std::vector<std::string> names;
  std::vector<std::string> texts;
  std::string identity;
};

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

std::string run_nvrtc(const std::string& source, const Headers& headers,
                      const std::vector<std::string>& options, bool native) {
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.c_str(), "kernel.cu",
                           static_cast<int>(headers.names.size()), c_strings(headers.texts).data(),
                           c_strings(headers.names).data()));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                            nvrtcDestroyProgram);
  const nvrtcResult status =
      nvrtcCompileProgram(program, static_cast<int>(options.size()), c_strings(options).data());
  if (status != NVRTC_SUCCESS) {
    const std::string log = output_of(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
    throw Error(Fault::compile, std::string("a generated kernel did not compile (") +
                                    nvrtcGetErrorString(status) + "):\n" +
                                    log.substr(0, log.find('\0')) + "\n" + source);
  }
  return native ? output_of(program, nvrtcGetCUBINSize, nvrtcGetCUBIN)
                : output_of(program, nvrtcGetPTXSize, nvrtcGetPTX);
}

}  // namespace

std::string compile_source(const std::string& source, int capability) {
  static const Headers headers;
  const int target = nearest_supported(capability);
  const bool native = target == capability;
  // Without contraction, + - * / and sqrt give R's results bit for bit.
  const std::vector<std::string> options{
      "--std=c++17", "--fmad=false", "--device-as-default-execution-space",
      (native ? "-arch=sm_" : "-arch=compute_") + std::to_string(target)};
  std::string key = headers.identity;
  for (const std::string& option : options) {
    key += " " + option;
  }
  key += "\n" + source;

  const DiskCache cache(settings().cache_directory);
  std::string code = cache.find(key);
  if (code.empty()) {
    record(Event::compile, 0, [&] { code = run_nvrtc(source, headers, options, native); });
    cache.keep(key, code);
  }
  return code;
}

}  // namespace cuarray::cuda
