#include "core/memory/pool.h"

#include <algorithm>
#include <string>
#include <utility>

#include "core/base/error.h"
#include "core/memory/host_memory.h"
#include "core/runtime/counters.h"
#include "core/runtime/fork.h"
#include "core/runtime/runtime.h"
#include "core/tape/plan.h"

namespace cuarray {
namespace {

// Unless memory runs out, each kind of collection gets this share of the time.
constexpr double kTimeShare = 0.04;
constexpr double kSecondsBetweenSurveys = 0.25;
// Garbage below this is never worth a collection.
constexpr std::size_t kSmallestHeadroom = std::size_t{32} << 20;
// Downloading this much takes several times as long as a minor collection.
constexpr std::size_t kHostHeadroom = std::size_t{128} << 20;
// When the pool grows, it grows by this many requests, so that most allocations neither grow it
// nor collect.
constexpr std::size_t kRequestsOfHeadroom = 8;

void (*run_collector)(bool full) = nullptr;
int pauses = 0;
// Passing this many bytes is the occasion to collect or to grow.
std::size_t watermark = kSmallestHeadroom;
std::size_t held_after_any = 0;
std::size_t held_after_full = 0;
double next_survey_time = 0;
double next_minor_time = 0;
double next_full_time = 0;
std::size_t host_after_minor = 0;
std::size_t host_after_full = 0;
int allocations_to_refusal = 0;

std::size_t held() { return memory_use().live; }

void collect(bool full) {
  if (pauses > 0 || run_collector == nullptr) {
    return;
  }
  const CollectorPause no_nesting;
  const double start = seconds_now();
  record_event(Event::collection, 0, [full] { run_collector(full); });
  (full ? next_full_time : next_minor_time) = start + (seconds_now() - start) / kTimeShare;
  held_after_any = held();
  if (full) {
    held_after_full = held();
  }
}

// Keeps garbage in proportion before `bytes` more are taken.
void relieve_pressure(std::size_t bytes) {
  if (held() + bytes <= watermark || pauses > 0) {
    return;
  }
  if (seconds_now() >= next_survey_time) {
    backend().survey_memory();
    next_survey_time = seconds_now() + kSecondsBetweenSurveys;
  }
  const bool crowded = held() + bytes > memory_capacity() / 2;
  // A GPU makes garbage faster than the collections' share of the time would clear it.
  held_after_any = std::min(held_after_any, held());
  const bool littered =
      held() > held_after_any + std::max(held_after_any / 2, memory_capacity() / 8);
  if (held() > kSmallestHeadroom && (crowded || littered || seconds_now() >= next_minor_time)) {
    const std::size_t before = held();
    collect(false);
    // A minor collection leaves behind whatever died after surviving an earlier one.
    const bool disappointing = held() + bytes > watermark && held() > before / 2;
    if (disappointing && held() > held_after_full + memory_capacity() / 8 &&
        seconds_now() >= next_full_time) {
      collect(true);
    }
  }
  held_after_full = std::min(held_after_full, held());
  if (held() + bytes > watermark) {
    const std::size_t wanted =
        std::max({kRequestsOfHeadroom * bytes, held() / 4, kSmallestHeadroom});
    const std::size_t headroom = std::min(wanted, memory_capacity() / 8);
    watermark = held() + bytes + headroom;
    if (!crowded) {
      backend().reserve(bytes + headroom);
    }
  }
}

void hand_back() {
  backend().trim();
  watermark = held() + kSmallestHeadroom;
}

void* try_allocate(std::size_t bytes) {
  return memory_use().live + bytes <= memory_capacity() ? backend().allocate(bytes) : nullptr;
}

[[noreturn]] void throw_out_of_memory(std::size_t bytes) {
  const bool limited = memory_capacity() == settings().memory_limit;
  throw Error(Fault::memory, "cannot allocate " + describe_bytes(static_cast<double>(bytes)) +
                                 " on the " + backend().name() + " back end: arrays hold " +
                                 describe_bytes(static_cast<double>(memory_use().live)) +
                                 " of the " +
                                 describe_bytes(static_cast<double>(memory_capacity())) +
                                 (limited ? " that CUARRAY_MEMORY_LIMIT allows" : " available"));
}

void* allocate_bytes(std::size_t bytes) {
  require_capacity(bytes);
  if (std::exchange(allocations_to_refusal, std::max(allocations_to_refusal - 1, 0)) == 1) {
    throw_out_of_memory(bytes);
  }
  relieve_pressure(bytes);
  void* data = try_allocate(bytes);
  if (data == nullptr) {
    backend().survey_memory();
    collect(false);
    data = try_allocate(bytes);
  }
  if (data == nullptr) {
    collect(true);
    data = try_allocate(bytes);
  }
  if (data == nullptr) {
    trim_memory();
    data = try_allocate(bytes);
  }
  if (data == nullptr) {
    throw_out_of_memory(bytes);
  }
  return data;
}

}  // namespace

Storage::Storage(std::size_t bytes)
    : data_(bytes == 0 ? nullptr : allocate_bytes(bytes)), bytes_(bytes) {
  MemoryUse& use = memory_use();
  use.live += bytes;
  use.ever_allocated += bytes;
  use.peak = std::max(use.peak, use.live);
}

Storage::Storage(StoragePtr whole, std::size_t offset, std::size_t bytes)
    : data_(static_cast<char*>(whole->data()) + offset), bytes_(bytes), whole_(std::move(whole)) {}

Storage::~Storage() {
  if (data_ != nullptr && !whole_) {
    memory_use().live -= bytes_;
    backend().release(data_, bytes_);
  }
}

StoragePtr allocate(DType type, Length length) {
  const std::size_t bytes = length * element_bytes(type);
  tape::Plan* plan = tape::Plan::tracing;
  return plan != nullptr ? plan->allocate(bytes) : std::make_shared<Storage>(bytes);
}

MemoryUse& memory_use() {
  static MemoryUse use;
  return use;
}

std::size_t memory_capacity() {
  const std::size_t limit = settings().memory_limit;
  return limit > 0 ? std::min(limit, backend().capacity()) : backend().capacity();
}

void require_capacity(std::size_t bytes) {
  if (bytes > memory_capacity()) {
    backend().survey_memory();
  }
  if (bytes > memory_capacity()) {
    throw_out_of_memory(bytes);
  }
}

int inject_allocation_failure(int number) { return std::exchange(allocations_to_refusal, number); }

void set_collector(void (*collector)(bool full)) { run_collector = collector; }

CollectorPause::CollectorPause() { ++pauses; }

CollectorPause::~CollectorPause() { --pauses; }

void relieve_host_pressure(std::size_t bytes) {
  const std::size_t& host = memory_use().host;
  host_after_minor = std::min(host_after_minor, host);
  host_after_full = std::min(host_after_full, host);
  if (pauses > 0 || host + bytes < host_after_minor + kHostHeadroom) {
    return;
  }
  if (host > 0) {
    collect(false);
  }
  if (host > 2 * host_after_full + std::min(physical_memory() / 16, memory_capacity())) {
    collect(true);
    host_after_full = host;
  }
  host_after_minor = host + bytes;
}

void collect_if_affordable() {
  if (seconds_now() >= next_minor_time) {
    collect(false);
  }
}

void collect_if_due() {
  relieve_pressure(0);
  relieve_host_pressure(0);
}

void release_idle_memory(bool is_prompt, bool has_removed) {
  constexpr std::size_t kLeastWorthReleasing = std::size_t{256} << 20;
  // A script's next statement may well want the memory again.
  constexpr double kSecondsBetweenReleases = 2;
  // A user does not notice a collection that is quicker than this.
  constexpr double kUnnoticedSeconds = 0.25;
  static std::size_t allocated_before = 0;
  static double next_time = 0;
  const std::size_t least = std::min(kLeastWorthReleasing, memory_capacity() / 16);
  const std::size_t allocated = memory_use().ever_allocated;
  const bool may_have_dead =
      allocated - allocated_before > least || (has_removed && held() > least);
  const double start = seconds_now();
  if (!may_have_dead || in_forked_child() || (!is_prompt && start < next_time)) {
    return;
  }
  collect(false);
  const bool is_quick = (next_full_time - start) * kTimeShare < kUnnoticedSeconds;
  if (held() > least && (is_prompt ? has_removed || is_quick : start >= next_full_time)) {
    collect(true);
  }
  hand_back();
  allocated_before = allocated;
  next_time = start + kSecondsBetweenReleases + (seconds_now() - start) / kTimeShare;
}

void trim_memory() {
  tape::Plan::forget_all();
  collect(true);
  hand_back();
}

}  // namespace cuarray
