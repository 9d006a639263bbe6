#include "core/runtime/counters.h"

#include "core/runtime/fork.h"
#include "core/runtime/runtime.h"

namespace cuarray {
namespace {

constexpr std::array kEventNames{"upload",  "download",   "labels", "kernel",
                                 "compile", "collection", "host"};

}  // namespace

const char* event_name(Event event) { return kEventNames.at(static_cast<std::size_t>(event)); }

Counter& event_counter(Event event) {
  static std::array<Counter, kEventNames.size()> counters;
  return counters.at(static_cast<std::size_t>(event));
}

Profile& profile() {
  static Profile current;
  return current;
}

double seconds_when_idle() {
  // The call that forks is timed from the parent, and ends in the child too.
  if (has_backend() && !in_forked_child()) {
    backend().wait();
  }
  return seconds_now() - profile().overhead;
}

}  // namespace cuarray
