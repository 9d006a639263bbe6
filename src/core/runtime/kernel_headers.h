// The headers that kernels are compiled with at run time.
#pragma once

#include <string>
#include <vector>

namespace cuarray {

struct KernelHeaders {
  // As #include names them: "math/values.h".
  std::vector<std::string> names;
  std::vector<std::string> texts;
  // Stands for all the texts in the key of a compiled kernel.
  std::string digest;
};

// They are read once, so that reinstalling the package cannot change a running process.
const KernelHeaders& kernel_headers();

}  // namespace cuarray
