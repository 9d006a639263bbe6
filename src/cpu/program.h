// A user's kernel as compiled C++. Its inputs are interpreted in blocks, so one compilation serves
// all expressions of the same types.
#pragma once

#include <memory>
#include <string>

#include "core/runtime/backend.h"

namespace cuarray::cpu {

// R knows its compiler and has a private temporary directory.
struct HostCompiler {
  // A path at which there is no file yet.
  std::string (*unused_path)();
  // Makes a shared library of a source file, or throws.
  void (*build)(const std::string& source, const std::string& library);
};

void set_host_compiler(HostCompiler compiler);

std::unique_ptr<Executable> make_program_executable(const Kernel& kernel);

}  // namespace cuarray::cpu
