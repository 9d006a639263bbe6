#include "core/memory/host_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string_view>

#include "core/base/error.h"
#include "core/runtime/runtime.h"

namespace cuarray {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

std::size_t pieces_of(std::size_t bytes) { return (bytes + kHugePage - 1) / kHugePage; }

}  // namespace

std::size_t physical_memory() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

void* allocate_host(std::size_t bytes) {
  void* data = std::malloc(std::max<std::size_t>(bytes, 1));
  if (data != nullptr) {
    prefer_huge_pages(data, bytes);
  }
  return data;
}

void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (std::align(kHugePage, kHugePage, data, bytes) != nullptr) {
    madvise(data, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
#endif
}

void throw_host_out_of_memory(std::size_t bytes) {
  throw Error(Fault::memory,
              "cannot allocate " + describe_bytes(static_cast<double>(bytes)) + " on the host");
}

void StridedHostMemory::copy(void* to, std::size_t start, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const std::size_t within = (start + done) % run;
    const std::size_t part = std::min(run - within, bytes - done);
    std::memcpy(static_cast<char*>(to) + done,
                static_cast<const char*>(data) + (start + done) / run * stride + within, part);
    done += part;
  }
}

void copy_in_parallel(void* to, const void* from, std::size_t bytes) {
  copy_in_parallel(to, StridedHostMemory{from, bytes, bytes}, bytes);
}

void copy_in_parallel(void* to, const StridedHostMemory& from, std::size_t bytes) {
  const std::size_t pieces = pieces_of(bytes);
#pragma omp parallel for num_threads(thread_count()) if (pieces > 1)
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    const std::size_t start = piece * kHugePage;
    from.copy(static_cast<char*>(to) + start, start, std::min(kHugePage, bytes - start));
  }
}

std::uint64_t fingerprint(const void* data, std::size_t bytes) {
  const std::string_view all(static_cast<const char*>(data), bytes);
  const std::size_t pieces = pieces_of(bytes);
  std::uint64_t digest = 0;
#pragma omp parallel for num_threads(thread_count()) if (pieces > 1) reduction(+ : digest)
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    // The odd weight makes the digest depend on the order of the pieces.
    digest +=
        (2 * piece + 1) * std::hash<std::string_view>{}(all.substr(piece * kHugePage, kHugePage));
  }
  return digest;
}

}  // namespace cuarray
