// Routines for whole CUDA kernels of the user's.
#include "cuda/module.h"

#include <string>

#include "core/fusion/evaluate.h"
#include "r/buffer.h"
#include "r/operands.h"

namespace cuarray::r {
namespace {

using Texts = std::vector<std::string>;

Texts module_types(const std::string& source, const Texts& kernels, bool fast, int capability) {
  return cuda::kernel_types({source, kernels, fast}, capability);
}
CUARRAY_EXPORT(module_types);

// A whole number's low bytes are its narrower forms.
Scalar module_argument(SEXP value, const std::string& kind) {
  if (kind == "double") {
    return Scalar(REAL_ELT(value, 0));
  }
  if (kind == "float") {
    return Scalar(scalar::narrow(REAL_ELT(value, 0)));
  }
  return Scalar(static_cast<long long>(REAL_ELT(value, 0)));
}

// `sizes` has three extents of the grid, three of a block, and the bytes of shared memory.
void launch_module(const std::string& source, const Texts& kernels, bool fast, int kernel,
                   const std::vector<double>& sizes, SEXP arguments, const Texts& kinds) {
  cuda::ModuleLaunch work;
  work.kernel = kernel - 1;
  for (std::size_t k = 0; k < work.grid.size(); ++k) {
    work.grid[k] = static_cast<unsigned>(sizes.at(k));
    work.block[k] = static_cast<unsigned>(sizes.at(3 + k));
  }
  work.shared_bytes = static_cast<int>(sizes.at(6));
  std::vector<NodePtr> arrays;
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    SEXP value = VECTOR_ELT(arguments, static_cast<R_xlen_t>(k));
    if (is_buffer(value)) {
      work.arguments.emplace_back(address(buffer_of(value)));
    } else if (kinds[k] == "pointer") {
      arrays.push_back(operand(value));
      work.arguments.emplace_back(force(arrays.back()));
    } else {
      work.arguments.push_back(module_argument(value, kinds[k]));
    }
  }
  cuda::launch({source, kernels, fast}, work);
}
CUARRAY_EXPORT(launch_module);

}  // namespace
}  // namespace cuarray::r
