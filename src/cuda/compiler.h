// Turns source into code that the driver can load: from what was built at installation, from the
// cache on disk, or by NVRTC in another process. It needs no GPU.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/fusion/kernel.h"
#include "cuda/compiler_process.h"

namespace cuarray::cuda {

struct Source {
  std::string text;
  // Without contraction, + - * / and sqrt give R's results bit for bit.
  bool allows_fma = false;
  // The user wrote part of it, and needs the compiler's words and not our source.
  bool is_user_code = false;
  // C++ names of kernels, whose symbols are wanted.
  std::vector<std::string> names = {};  // NOLINT(readability-redundant-member-init): g++ asks.
};

Source source_of(const Kernel& kernel);

class Compilation {
 public:
  // Only looks for the code, for a compute capability such as 90.
  Compilation(Source source, int capability);
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation();

  // Has it compiled beside R, when a core is free. Only code() reports a failure.
  void start();
  bool is_ready();
  // These wait for it. The driver loads lazily, so the code stays where it is.
  std::string_view code();
  std::string symbol(std::size_t name);

  // Waits for all that were started.
  static void finish_all();

 private:
  friend class Queue;
  // The reply, from one of its lines on.
  std::string_view after_lines(std::size_t lines);
  void spawn();
  void collect();

  Source source_;
  std::vector<std::string> options_;
  std::string key_;
  std::string code_;
  bool started_ = false;
  std::unique_ptr<CompilerProcess> process_;
};

// Those that NVRTC compiles for, ascending.
std::vector<int> supported_capabilities();

}  // namespace cuarray::cuda
