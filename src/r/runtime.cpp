// Routines that start the back end and report on it.
#include "core/runtime/runtime.h"

#include <algorithm>
#include <string>

#include "core/base/error.h"
#include "core/batch/batch.h"
#include "core/graph/graph.h"
#include "core/memory/pool.h"
#include "core/runtime/counters.h"
#include "core/runtime/interrupts.h"
#include "core/tape/slice_kernel.h"
#include "cpu/backend.h"
#include "cuda/backend.h"
#include "cuda/card.h"
#include "r/bridge.h"
#include "r/owner.h"

namespace cuarray::r {
namespace {

using Rcpp::Named;

When when_named(const std::string& name) {
  return name == "auto" ? When::worthwhile : (name == "always" ? When::always : When::never);
}

void set_compiling(const std::string& when) { settings().compiling = when_named(when); }
CUARRAY_EXPORT_PLAIN(set_compiling);

void set_emulation(const std::string& when) { settings().emulation = when_named(when); }
CUARRAY_EXPORT_PLAIN(set_emulation);

void finish_compiling() { cuda::finish_compiling(); }
CUARRAY_EXPORT(finish_compiling);

CUARRAY_EXPORT_PLAIN(new_structures);

// For the installer, which cannot raise the package's conditions. It gives any error's message.
std::string prebuild(const std::string& kernel_directory, const std::string& compiler,
                     const std::string& directory) {
  settings() = {1, 0, kernel_directory, directory, compiler, ""};
  try {
    cuda::prebuild();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}
CUARRAY_EXPORT_PLAIN(prebuild);

// `paths` are those of Settings, in its order.
void configure(int threads, int sharing, double limit, const std::vector<std::string>& paths,
               bool integer_na_fills_complex) {
  settings() = {threads,    static_cast<std::size_t>(limit), paths.at(0), paths.at(1), paths.at(2),
                paths.at(3)};
  if (threads == 0 && sharing > 1) {
    settings().threads = std::max(thread_count() / sharing, 1);
  }
  set_integer_na_fills_complex(integer_na_fills_complex);
  set_collector([](bool full) {
    call_package("collect_garbage", Rf_ScalarLogical(full ? TRUE : FALSE));
    delete_dead_arrays();
  });
  InterruptWatch::set_poll([] { return Rf_asLogical(call_package("catch_interrupt")) == TRUE; });
}
CUARRAY_EXPORT_PLAIN(configure);

// Raises R's interrupt if one is pending, or its error if a time limit has passed.
void check_interrupt() { R_CheckUserInterrupt(); }
CUARRAY_EXPORT_PLAIN(check_interrupt);

void start(const std::string& name, int device) {
  settings().device = device;
  install_backend(name == "cuda" ? cuda::start() : cpu::start());
}
CUARRAY_EXPORT_PLAIN(start);

bool cuda_built() { return cuda::is_built(); }
CUARRAY_EXPORT_PLAIN(cuda_built);

int count_gpus() { return cuda::count_devices(); }
CUARRAY_EXPORT_PLAIN(count_gpus);

CUARRAY_EXPORT_PLAIN(has_backend);

double memory_limit() { return static_cast<double>(memory_capacity()); }
CUARRAY_EXPORT(memory_limit);

Rcpp::List describe_backend() {
  backend().survey_memory();
  Rcpp::CharacterVector names;
  Rcpp::CharacterVector capabilities;
  Rcpp::NumericVector memory;
  for (const DeviceInfo& device : backend().devices()) {
    names.push_back(device.name);
    capabilities.push_back(device.capability);
    memory.push_back(device.memory_bytes);
  }
  return Rcpp::List::create(
      Named("backend") = backend().name(), Named("threads") = thread_count(),
      Named("device") = settings().device + 1, Named("memory_limit") = memory_limit(),
      Named("emulation") = backend().emulates_doubles(),
      Named("devices") = Rcpp::List::create(
          Named("name") = names, Named("capability") = capabilities, Named("memory") = memory));
}
CUARRAY_EXPORT(describe_backend);

Rcpp::NumericVector device_limits() {
  Rcpp::NumericVector values;
  for (const auto& [name, value] : backend().limits()) {
    values.push_back(value, name);
  }
  return values;
}
CUARRAY_EXPORT(device_limits);

Rcpp::NumericVector counters() {
  delete_dead_arrays();
  const MemoryUse& use = memory_use();
  return Rcpp::NumericVector::create(
      Named("uploads") = event_counter(Event::upload).count,
      Named("downloads") = event_counter(Event::download).count,
      Named("launches") = event_counter(Event::kernel).count,
      Named("compiles") = event_counter(Event::compile).count,
      Named("collections") = event_counter(Event::collection).count,
      Named("bytes_uploaded") = event_counter(Event::upload).bytes,
      Named("bytes_downloaded") = event_counter(Event::download).bytes,
      Named("bytes_live") = use.live, Named("bytes_peak") = use.peak,
      Named("bytes_allocated") = use.ever_allocated, Named("bytes_host") = use.host);
}
CUARRAY_EXPORT_PLAIN(counters);

CUARRAY_EXPORT_PLAIN(physical_memory);

void trim() { trim_memory(); }
CUARRAY_EXPORT(trim);

void end_statement(bool is_prompt, bool has_removed) {
  delete_dead_arrays();
  release_idle_memory(is_prompt, has_removed);
}
CUARRAY_EXPORT_PLAIN(end_statement);

using cuda::card_problem;
CUARRAY_EXPORT_PLAIN(card_problem);

int fail_allocation(int number) { return inject_allocation_failure(number); }
CUARRAY_EXPORT_PLAIN(fail_allocation);

// Turns the log on or off, and gives its earlier state.
bool set_profiling(bool active) { return std::exchange(profile().active, active); }
CUARRAY_EXPORT_PLAIN(set_profiling);

void set_cause(const std::vector<std::string>& cause) {
  profile().cause = {cause.at(0), cause.at(1), cause.at(2)};
}
CUARRAY_EXPORT_PLAIN(set_cause);

bool is_profiling() { return profile().active; }
CUARRAY_EXPORT_PLAIN(is_profiling);

std::vector<double> start_host_work() {
  const HostWork work = HostWork::start();
  return {work.started, static_cast<double>(work.earlier_events)};
}
CUARRAY_EXPORT(start_host_work);

void log_host_work(const std::vector<double>& start, const std::vector<std::string>& cause) {
  const HostWork work{start.at(0), static_cast<std::size_t>(start.at(1))};
  set_cause(cause);
  work.log(work.seconds());
}
CUARRAY_EXPORT_PLAIN(log_host_work);

// The log's rows. It is emptied unless a profile is still running.
Rcpp::List logged_events() {
  const std::vector<LoggedEvent> log =
      profile().active ? profile().events : std::exchange(profile().events, {});
  const auto column = [&log](auto field) {
    std::vector<decltype(field(LoggedEvent{}))> values(log.size());
    std::transform(log.begin(), log.end(), values.begin(), field);
    return values;
  };
  using Row = const LoggedEvent&;
  Rcpp::List rows;
  rows.push_back(column([](Row row) { return std::string(event_name(row.event)); }), "event");
  rows.push_back(column([](Row row) { return row.bytes; }), "bytes");
  rows.push_back(column([](Row row) { return row.seconds; }), "time");
  rows.push_back(column([](Row row) { return row.cause.call; }), "call");
  rows.push_back(column([](Row row) { return row.start; }), "start");
  rows.push_back(column([](Row row) { return row.cause.function; }), "fun");
  rows.push_back(column([](Row row) { return row.cause.reason; }), "reason");
  return rows;
}
CUARRAY_EXPORT_PLAIN(logged_events);

double clock_seconds() { return seconds_when_idle(); }
CUARRAY_EXPORT_PLAIN(clock_seconds);

// From now on, each kernel is also compiled by NVRTC for this capability; 0 ends that.
// It lets a machine with no GPU check the generated source.
void cross_compile(int capability) {
  static int target = 0;
  target = capability;
  set_launch_observer(capability == 0 ? nullptr : +[](const Kernel& kernel) {
    cuda::compile_only(kernel, target);
  });
  tape::set_slice_observer(capability == 0 ? nullptr : +[](const SliceProgram& program) {
    cuda::compile_only(program, target);
  });
  set_batch_observer(
      capability == 0 ? nullptr : +[](const BatchTask& task) { cuda::compile_only(task, target); });
}
CUARRAY_EXPORT(cross_compile);

}  // namespace
}  // namespace cuarray::r
