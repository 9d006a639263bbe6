// The counters of transfers, launches and compilations, and the log of events behind gpu_profile().
// Both back ends count here.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace cuarray {

// `labels` fetches positions that select names or dimnames, which live on the host. `host` is work
// that with_gpu() left to R.
enum class Event : std::uint8_t { upload, download, labels, kernel, compile, collection, host };

const char* event_name(Event event);

struct Counter {
  double count = 0;
  double bytes = 0;
};

Counter& event_counter(Event event);

struct Cause {
  // The user's call, and the innermost named function.
  std::string call;
  std::string function;
  // Why the work stayed on the host.
  std::string reason;
};

struct LoggedEvent {
  Event event;
  double bytes;
  double start;
  double seconds;
  Cause cause;
};

struct Profile {
  bool active = false;
  // The R call that is running; the R layer keeps it current.
  Cause cause;
  std::vector<LoggedEvent> events;
  // The time spent on finding causes, which the profile's clock leaves out.
  double overhead = 0;
};

Profile& profile();

inline double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// The profile's time, once all work that was asked for is done.
double seconds_when_idle();

// A stretch of R's own work, as a profile shows it.
struct HostWork {
  static HostWork start() { return {seconds_when_idle(), profile().events.size()}; }

  // The time so far, less that of the events within it.
  [[nodiscard]] double seconds() const {
    double own = seconds_when_idle() - started;
    for (std::size_t k = earlier_events; k < profile().events.size(); ++k) {
      own -= profile().events[k].seconds;
    }
    return own;
  }

  void log(double own) const {
    profile().events.push_back({Event::host, 0, started, own, profile().cause});
  }

  double started;
  std::size_t earlier_events;
};

// Does `work` and counts it. A profile also waits for it, to learn its time.
template <class Work>
void record_event(Event event, std::size_t bytes, Work work, int count = 1) {
  const bool timed = profile().active;
  const double start = timed ? seconds_when_idle() : 0;
  work();
  event_counter(event).count += count;
  event_counter(event).bytes += static_cast<double>(bytes);
  if (timed) {
    const double seconds = seconds_when_idle() - start;
    profile().events.push_back(
        {event, static_cast<double>(bytes), start, seconds, profile().cause});
  }
}

}  // namespace cuarray
