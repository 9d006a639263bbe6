#include "core/runtime/counters.h"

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
  if (has_backend()) {
    backend().wait();
  }
  return seconds_now() - profile().overhead;
}

}  // namespace cuarray
