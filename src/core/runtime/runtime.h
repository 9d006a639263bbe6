// The process's one back end, and the settings that it starts from.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "core/runtime/backend.h"

namespace cuarray {

enum class When : std::uint8_t { worthwhile, always, never };

struct Settings {
  int threads = 0;               // 0: as many as OpenMP would use
  std::size_t memory_limit = 0;  // 0: the back end's capacity
  std::string kernel_directory;
  std::string cache_directory;
  // What the installation built: the program that runs NVRTC, and the kernels that it compiled.
  std::string compiler;
  std::string prebuilt_directory;
  // When a GPU compiles a kernel whose work a general one can do, and when it emulates doubles.
  When compiling = When::worthwhile;
  When emulation = When::worthwhile;
  int device = 0;  // CUDA's number for the GPU
};

Settings& settings();

void install_backend(std::unique_ptr<Backend> chosen);
bool has_backend();
Backend& backend();

std::shared_ptr<Executable> executable_for(const Kernel& kernel);
// How many times a kernel's structure has been new.
double new_structures();
void launch(const Kernel& kernel);
void launch(const Kernel& kernel, Executable& executable);
void launch(const MatrixProduct& product);
std::size_t bytes_written_by(const Kernel& kernel);
std::size_t bytes_written_by(const MatrixProduct& product);
// Shows every kernel to `observer` before its launch. Null ends that.
void set_launch_observer(void (*observer)(const Kernel& kernel));

// How many threads host-side loops use. It is 1 in a forked child, where OpenMP would hang.
int thread_count();

}  // namespace cuarray
