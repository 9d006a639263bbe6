// The kernels that are compiled when the package is installed, so that first calls need not wait.
#include <list>
#include <vector>

#include "cuda/backend.h"
#include "cuda/batch_kernels.h"
#include "cuda/bytecode.h"
#include "cuda/compiler.h"
#include "cuda/sparse_kernels.h"

namespace cuarray::cuda {
namespace {

// Summaries of doubles in memory, on which the interpreter would lose the most.
std::vector<Source> plain_reductions() {
  Kernel kernel;
  kernel.code = {{Code::position, DType::index}, {Code::load, DType::float64, 0, 0}};
  kernel.value = 1;
  kernel.task = Task::reduce;
  std::vector<Source> sources;
  for (const Reducer reducer : {Reducer::Sum, Reducer::Mean, Reducer::SerialSum,
                                Reducer::SerialMean, Reducer::Minimum, Reducer::Maximum}) {
    kernel.reduction.reducer = reducer;
    sources.push_back(source_of(kernel));
  }
  return sources;
}

}  // namespace

void prebuild() {
  const std::vector<int> capabilities{CUARRAY_CAPABILITIES};
  std::vector<Source> sources{interpreter_source()};
  // A build for every generation of cards takes long enough with that alone.
  if (capabilities.size() <= 2) {
    for (const auto& more : {general_batch_sources(), sparse_sources(), plain_reductions()}) {
      sources.insert(sources.end(), more.begin(), more.end());
    }
  }
  std::list<Compilation> all;
  for (const int capability : capabilities) {
    for (const Source& source : sources) {
      all.emplace_back(source, capability).start();
    }
  }
  Compilation::finish_all();
  for (Compilation& compilation : all) {
    compilation.code();
  }
}

}  // namespace cuarray::cuda
