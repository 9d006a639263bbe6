// Large blocks of host memory: taking them, and going over them with several threads.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cuarray {

std::size_t physical_memory();

// Gives null if there is no room. The block is released with std::free().
void* allocate_host(std::size_t bytes);
[[noreturn]] void throw_host_out_of_memory(std::size_t bytes);

// Asks for huge pages, which take most of the cost out of touching fresh memory.
void prefer_huge_pages(void* data, std::size_t bytes);

// Runs of one length at even steps, as some rows of a column-major matrix lie. Sizes are bytes.
struct StridedHostMemory {
  const void* data;
  std::size_t run;
  std::size_t stride;

  // Copies a part of what the runs would be, laid end to end.
  void copy(void* to, std::size_t start, std::size_t bytes) const;
};

void copy_in_parallel(void* to, const void* from, std::size_t bytes);
void copy_in_parallel(void* to, const StridedHostMemory& from, std::size_t bytes);

// A 64-bit digest, for telling whether a block has been written to.
std::uint64_t fingerprint(const void* data, std::size_t bytes);

}  // namespace cuarray
