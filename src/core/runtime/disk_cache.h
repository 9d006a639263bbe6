// A bounded store of compiled kernels that several processes can share. A store that is damaged,
// full or read-only only makes look-ups miss.
#pragma once

#include <filesystem>
#include <string>
#include <utility>

namespace cuarray {

// Empty if the file cannot be read.
std::string read_file(const std::filesystem::path& path);

class DiskCache {
 public:
  static constexpr std::uintmax_t kMaxBytes = std::uintmax_t{256} << 20;

  explicit DiskCache(std::filesystem::path directory) : directory_(std::move(directory)) {}

  // Empty on a miss.
  [[nodiscard]] std::string read(const std::string& key) const;
  // The same, and it counts as a use.
  [[nodiscard]] std::string find(const std::string& key) const;
  void keep(const std::string& key, const std::string& value) const;

 private:
  [[nodiscard]] std::filesystem::path path_for(const std::string& key) const;
  void evict_least_used() const;

  std::filesystem::path directory_;
};

}  // namespace cuarray
