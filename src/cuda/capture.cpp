#include "cuda/capture.h"

#include <memory>

#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

void destroy(cudaGraphExec_t launchable) {
  if (!in_forked_child()) {
    cudaGraphExecDestroy(launchable);
  }
}

}  // namespace

std::function<void()> capture(const std::function<void()>& work, const Device& device) {
  // The relaxed mode lets code be loaded meanwhile, and leaves other threads' calls alone.
  check(cudaStreamBeginCapture(device.stream, cudaStreamCaptureModeRelaxed), "capturing launches");
  bool is_whole = true;
  try {
    work();
  } catch (const std::exception&) {
    // A fault that is not the capture's own comes again when the work is launched.
    is_whole = false;
  }
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t launchable = nullptr;
  is_whole = cudaStreamEndCapture(device.stream, &graph) == cudaSuccess && is_whole &&
             cudaGraphInstantiate(&launchable, graph) == cudaSuccess;
  if (graph != nullptr) {
    cudaGraphDestroy(graph);
  }
  if (!is_whole) {
    cudaGetLastError();
    return nullptr;
  }
  return [own = std::shared_ptr<CUgraphExec_st>(launchable, destroy)] {
    check(cudaGraphLaunch(own.get(), running_device().stream), "launching a graph");
  };
}

}  // namespace cuarray::cuda
