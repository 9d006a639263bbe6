#include "core/runtime/runtime.h"

#ifdef _OPENMP
#include <omp.h>
#endif

#include <unordered_map>
#include <utility>

#include "core/base/error.h"
#include "core/runtime/counters.h"
#include "core/runtime/fork.h"
#include "core/tape/plan.h"

namespace cuarray {
namespace {

// Never destroyed: R may finalise arrays after this library's static objects are gone.
Backend* the_backend = nullptr;
void (*launch_observer)(const Kernel& kernel) = nullptr;

constexpr Length kStructuresBetweenPurges = 4096;
Length structure_count = 0;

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

std::shared_ptr<Executable> executable_for(const Kernel& kernel) {
  if (launch_observer != nullptr) {
    launch_observer(kernel);
  }
  static auto& known = *new std::unordered_map<std::string, std::shared_ptr<Executable>>;
  std::string structure = kernel.structure();
  if (const auto found = known.find(structure); found != known.end()) {
    return found->second;
  }
  // A loop that branches at random can make new structures without end.
  if (++structure_count % kStructuresBetweenPurges == 0) {
    for (auto entry = known.begin(); entry != known.end();) {
      entry = entry->second->is_worth_keeping() ? std::next(entry) : known.erase(entry);
    }
  }
  std::shared_ptr<Executable> made = backend().compile(kernel);
  return known[std::move(structure)] = std::move(made);
}

double new_structures() { return static_cast<double>(structure_count); }

std::size_t bytes_written_by(const Kernel& kernel) {
  const Length written = kernel.task == Task::reduce ? kernel.reduction.outputs() : kernel.count;
  // A program writes its own results. Its value is an int, the number of a failed check.
  return written * element_bytes(kernel.program != nullptr ? DType::integer : kernel.value_type());
}

std::size_t bytes_written_by(const MatrixProduct& product) {
  return product.rows * product.columns * element_bytes(product.type);
}

void launch(const Kernel& kernel) {
  const std::shared_ptr<Executable> executable = executable_for(kernel);
  if (tape::Plan::tracing != nullptr) {
    tape::Plan::tracing->note(kernel, executable);
  }
  launch(kernel, *executable);
}

void launch(const Kernel& kernel, Executable& executable) {
  record_event(Event::kernel, bytes_written_by(kernel), [&] { executable.launch(kernel); });
}

void launch(const MatrixProduct& product) {
  if (tape::Plan::tracing != nullptr) {
    tape::Plan::tracing->note(product);
  }
  record_event(Event::kernel, bytes_written_by(product), [&] { backend().multiply(product); });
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
