#include "core/runtime/interrupts.h"

#include <atomic>
#include <utility>

#include "core/runtime/counters.h"

namespace cuarray {
namespace {

constexpr double kSecondsBetweenPolls = 0.02;

bool (*poll_host)() = nullptr;
thread_local bool listening = false;
std::atomic<bool> interrupted{false};
volatile unsigned long long* watched_word = nullptr;
double next_poll = 0;
// Nothing may be thrown through a kernel, so what the poll throws waits here.
std::exception_ptr ending;

}  // namespace

InterruptWatch::InterruptWatch(volatile unsigned long long* word) {
  if (word != nullptr) {
    *word = 0;
  }
  watched_word = word;
  next_poll = seconds_now() + kSecondsBetweenPolls;
  listening = poll_host != nullptr;
}

InterruptWatch::~InterruptWatch() {
  listening = false;
  interrupted = false;
  ending = nullptr;
}

void InterruptWatch::set_poll(bool (*poll)()) { poll_host = poll; }

bool InterruptWatch::is_listening() { return listening; }

bool InterruptWatch::is_interrupted() noexcept {
  if (listening && !ending && seconds_now() >= next_poll) {
    try {
      ending = poll_host() ? std::make_exception_ptr(Interrupted()) : nullptr;
    } catch (...) {
      ending = std::current_exception();
    }
    next_poll = seconds_now() + kSecondsBetweenPolls;
    interrupted = ending != nullptr;
    if (ending && watched_word != nullptr) {
      *watched_word = 1;
    }
  }
  return interrupted.load(std::memory_order_relaxed);
}

void InterruptWatch::throw_if_interrupted() {
  if (ending) {
    std::rethrow_exception(ending);
  }
}

}  // namespace cuarray
