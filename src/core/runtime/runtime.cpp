#include "core/runtime/runtime.h"

#ifdef _OPENMP
#include <omp.h>
#endif

#include <unordered_map>
#include <utility>

#include "core/base/error.h"
#include "core/runtime/counters.h"
#include "core/runtime/fork.h"

namespace cuarray {
namespace {

// Never destroyed: R may finalise arrays after this library's static objects are gone.
Backend* the_backend = nullptr;
void (*launch_observer)(const Kernel& kernel) = nullptr;

}  // namespace

Settings& settings() {
  static Settings values;
  return values;
}

void install_backend(std::unique_ptr<Backend> chosen) { the_backend = chosen.release(); }

bool has_backend() { return the_backend != nullptr; }

Backend& backend() {
  if (the_backend == nullptr) {
    throw Error(Fault::device, "no back end has been started");
  }
  return *the_backend;
}

void set_launch_observer(void (*observer)(const Kernel& kernel)) { launch_observer = observer; }

Executable& executable_for(const Kernel& kernel) {
  if (launch_observer != nullptr) {
    launch_observer(kernel);
  }
  static auto& compiled = *new std::unordered_map<std::string, std::unique_ptr<Executable>>;
  std::unique_ptr<Executable>& executable = compiled[kernel.structure()];
  if (!executable) {
    executable = backend().compile(kernel);
  }
  return *executable;
}

void launch(const Kernel& kernel) { launch(kernel, executable_for(kernel)); }

void launch(const Kernel& kernel, Executable& executable) {
  const Length written = kernel.task == Task::reduce ? kernel.reduction.outputs() : kernel.count;
  // A program writes its own results. Its value is an int, the number of a failed check.
  const DType type = kernel.program != nullptr ? DType::integer : kernel.value_type();
  record_event(Event::kernel, written * element_bytes(type), [&] { executable.launch(kernel); });
}

int thread_count() {
#ifdef _OPENMP
  if (!was_forked()) {
    return settings().threads > 0 ? settings().threads : omp_get_max_threads();
  }
#endif
  return 1;
}

}  // namespace cuarray
