#include "core/base/error.h"
#include "cuda/backend.h"
#include "cuda/module.h"

namespace cuarray::cuda {
namespace {

[[noreturn]] void refuse() {
  throw Error(Fault::device, "cuarray was built without the CUDA Toolkit");
}

}  // namespace

bool is_built() { return false; }

int count_devices() { return 0; }

std::unique_ptr<Backend> start() { refuse(); }

void prebuild() { refuse(); }

void finish_compiling() {}

void compile_only(const Kernel& /*kernel*/, int /*capability*/) { refuse(); }

void compile_only(const BatchTask& /*task*/, int /*capability*/) { refuse(); }

void compile_only(const SliceProgram& /*program*/, int /*capability*/) { refuse(); }

void compile_sparse_passes(DType /*type*/, int /*capability*/) { refuse(); }

std::vector<std::string> kernel_types(const Module& /*module*/, int /*capability*/) { refuse(); }

void launch(const Module& /*module*/, ModuleLaunch& /*work*/) { refuse(); }

}  // namespace cuarray::cuda
