#include "core/runtime/disk_cache.h"

#include <algorithm>
#include <fstream>
#include <random>
#include <sstream>
#include <tuple>
#include <vector>

#include "core/memory/host_memory.h"

namespace cuarray {
namespace {

namespace fs = std::filesystem;

constexpr const char* kExtension = ".cuarray-kernel";
// Listing the directory costs too much to do after every write.
constexpr int kWritesPerEviction = 32;

std::string digest(const std::string& text) {
  return std::to_string(fingerprint(text.data(), text.size()));
}

}  // namespace

std::string read_file(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

fs::path DiskCache::path_for(const std::string& key) const {
  return directory_ / (digest(key) + kExtension);
}

// An entry is the whole key, the value's digest, a newline and the value.
std::string DiskCache::read(const std::string& key) const {
  const std::string entry = read_file(path_for(key));
  const std::size_t newline = entry.find('\n', key.size());
  if (newline == std::string::npos) {
    return {};
  }
  std::string value = entry.substr(newline + 1);
  return entry.compare(0, newline, key + digest(value)) == 0 ? value : "";
}

std::string DiskCache::find(const std::string& key) const {
  std::error_code ignored;
  fs::last_write_time(path_for(key), fs::file_time_type::clock::now(), ignored);
  return read(key);
}

void DiskCache::keep(const std::string& key, const std::string& value) const {
  std::error_code failure;
  fs::create_directories(directory_, failure);
  // Renaming is atomic, so another process sees the whole entry or none.
  const fs::path draft =
      directory_ / ("draft-" + std::to_string(std::random_device{}()) + kExtension);
  std::ofstream(draft, std::ios::binary) << key << digest(value) << '\n' << value;
  fs::rename(draft, path_for(key), failure);
  fs::remove(draft, failure);

  static int writes = 0;
  if (writes++ % kWritesPerEviction == 0) {
    evict_least_used();
  }
}

void DiskCache::evict_least_used() const {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
  std::uintmax_t total = 0;
  std::error_code failure;
  for (fs::directory_iterator file(directory_, failure);
       !failure && file != fs::directory_iterator(); file.increment(failure)) {
    std::error_code vanished;
    const std::uintmax_t bytes = file->file_size(vanished);
    if (!vanished && file->path().extension() == kExtension) {
      entries.emplace_back(file->last_write_time(vanished), bytes, file->path());
      total += bytes;
    }
  }
  std::sort(entries.begin(), entries.end());
  for (const auto& [used, bytes, path] : entries) {
    if (total <= kMaxBytes) {
      break;
    }
    fs::remove(path, failure);
    total -= bytes;
  }
}

}  // namespace cuarray
