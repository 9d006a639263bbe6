#include "core/runtime/kernel_headers.h"

#include <filesystem>
#include <set>

#include "core/memory/host_memory.h"
#include "core/runtime/disk_cache.h"
#include "core/runtime/runtime.h"

namespace cuarray {

const KernelHeaders& kernel_headers() {
  static const KernelHeaders headers = [] {
    const std::filesystem::path root = settings().kernel_directory;
    const std::set<std::filesystem::path> files{std::filesystem::recursive_directory_iterator(root),
                                                {}};
    KernelHeaders found;
    std::string all;
    for (const std::filesystem::path& file : files) {
      if (std::filesystem::is_regular_file(file)) {
        found.names.push_back(file.lexically_relative(root).generic_string());
        found.texts.push_back(read_file(file));
        all += found.texts.back();
      }
    }
    found.digest = std::to_string(fingerprint(all.data(), all.size()));
    return found;
  }();
  return headers;
}

}  // namespace cuarray
