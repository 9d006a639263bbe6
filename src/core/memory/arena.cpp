#include "core/memory/arena.h"

#include <algorithm>

namespace cuarray {
namespace {

bool is_spare(const StoragePtr& block) { return block.use_count() == 1; }

}  // namespace

StoragePtr Arena::spare(std::size_t bytes) const {
  const auto alike = by_size_.find(bytes);
  if (alike == by_size_.end()) {
    return nullptr;
  }
  const auto found = std::find_if(alike->second.rbegin(), alike->second.rend(), is_spare);
  return found != alike->second.rend() ? *found : nullptr;
}

void Arena::add(const StoragePtr& block) {
  by_size_[block->bytes()].push_back(block);
  ends_[static_cast<const char*>(block->data()) + block->bytes()] = block->data();
  bytes_ += block->bytes();
}

std::pair<const char*, const char*> Arena::block_at(const void* address) const {
  const auto after = ends_.upper_bound(address);
  if (after == ends_.end() || std::greater<>()(after->second, address)) {
    return {};
  }
  return {static_cast<const char*>(after->second), static_cast<const char*>(after->first)};
}

std::size_t Arena::blocks_in_use() const {
  std::size_t count = blocks();
  for (const auto& [bytes, alike] : by_size_) {
    count -= std::count_if(alike.begin(), alike.end(), is_spare);
  }
  return count;
}

}  // namespace cuarray
