// Blocks that stay allocated, and are lent again once nothing else holds them.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/memory/pool.h"

namespace cuarray {

class Arena {
 public:
  // A block of this size that is not in use, or null.
  [[nodiscard]] StoragePtr spare(std::size_t bytes) const;
  void add(const StoragePtr& block);

  // The start and the end of the block that has this address, or nulls.
  [[nodiscard]] std::pair<const char*, const char*> block_at(const void* address) const;
  [[nodiscard]] bool contains(const void* address) const {
    return block_at(address).first != nullptr;
  }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] std::size_t blocks() const { return ends_.size(); }
  [[nodiscard]] std::size_t blocks_in_use() const;

 private:
  std::unordered_map<std::size_t, std::vector<StoragePtr>> by_size_;
  // Each block's end, and its start.
  std::map<const void*, const void*, std::less<>> ends_;
  std::size_t bytes_ = 0;
};

}  // namespace cuarray
