#include "core/error.h"
#include "cuda/backend.h"

namespace cuarray::cuda {
namespace {

[[noreturn]] void refuse() {
  throw Error(Fault::device, "cuarray was built without the CUDA Toolkit");
}

}  // namespace

bool is_built() { return false; }

std::unique_ptr<Backend> start() { refuse(); }

void compile_only(const Kernel& /*kernel*/, int /*capability*/) { refuse(); }

void compile_only(const BatchTask& /*task*/, int /*capability*/) { refuse(); }

}  // namespace cuarray::cuda
