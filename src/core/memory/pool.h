// Counts the back end's memory, which R's collector cannot see, and decides when to collect.
#pragma once

#include <cstddef>
#include <memory>

#include "core/base/dtype.h"

namespace cuarray {

class Storage {
 public:
  // Collects and trims as needed, and throws a memory fault if there is still no room.
  explicit Storage(std::size_t bytes);
  // A part of other memory, which it keeps alive.
  Storage(std::shared_ptr<Storage> whole, std::size_t offset, std::size_t bytes);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  void* data_;
  std::size_t bytes_;
  std::shared_ptr<Storage> whole_;
};

using StoragePtr = std::shared_ptr<Storage>;

StoragePtr allocate(DType type, Length length);

struct MemoryUse {
  std::size_t live = 0;
  std::size_t peak = 0;
  std::size_t ever_allocated = 0;
  // Downloaded values in memory that is not R's either.
  std::size_t host = 0;
};

MemoryUse& memory_use();
std::size_t memory_capacity();

// Throws a memory fault if that much could never be allocated.
void require_capacity(std::size_t bytes);

// For tests: the allocation with this number, counting from now, fails; 0 ends that. It gives how
// many allocations the earlier request was still waiting for.
int inject_allocation_failure(int number);

// The function that runs R's collector.
void set_collector(void (*collector)(bool full));

// While one of these exists the collector is not run.
class CollectorPause {
 public:
  CollectorPause();
  CollectorPause(const CollectorPause&) = delete;
  CollectorPause& operator=(const CollectorPause&) = delete;
  ~CollectorPause();
};

// Collects, if dead downloads may have piled up, before the host gives `bytes` more.
void relieve_host_pressure(std::size_t bytes);

// Runs a minor collection if those have not had their share of the time.
void collect_if_affordable();

// Catches up on memory that was taken while the collector was paused.
void collect_if_due();

// Hands back what the last top-level statement left dead, if that may be much. It `has_removed`
// variables, or not, and R goes on to its prompt or else to a script's next statement.
void release_idle_memory(bool is_prompt, bool has_removed);

// Collects everything and hands free memory back to the system.
void trim_memory();

}  // namespace cuarray
