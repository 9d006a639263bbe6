// The process's one back end, and the settings that it starts from.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "core/runtime/backend.h"

namespace cuarray {

struct Settings {
  int threads = 0;               // 0: as many as OpenMP would use
  std::size_t memory_limit = 0;  // 0: the back end's capacity
  std::string kernel_directory;
  std::string cache_directory;
  int device = 0;  // CUDA's number for the GPU
};

Settings& settings();

void install_backend(std::unique_ptr<Backend> chosen);
bool has_backend();
Backend& backend();

// Compiles the kernel if its structure is new.
Executable& executable_for(const Kernel& kernel);
void launch(const Kernel& kernel);
void launch(const Kernel& kernel, Executable& executable);
// Shows every kernel to `observer` before its launch. Null ends that.
void set_launch_observer(void (*observer)(const Kernel& kernel));

// How many threads host-side loops use. It is 1 in a forked child, where OpenMP would hang.
int thread_count();

}  // namespace cuarray
