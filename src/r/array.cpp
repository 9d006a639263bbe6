#include "r/array.h"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "core/graph/graph.h"
#include "core/memory/host_memory.h"
#include "core/memory/transfer.h"

namespace cuarray::r {
namespace {

constexpr Length kBlockLength = 4096;
// A reader that has missed this often is going through the whole array.
constexpr int kMaxBlocks = 16;

}  // namespace

std::list<Array*>& Array::scoped() {
  static auto& all = *new std::list<Array*>;
  return all;
}

void Array::join_scope() {
  place_in_scope_ = scoped().insert(scoped().end(), this);
  // Strict mode is about the user's own arrays.
  download_reported = true;
}

void Array::leave_scope() {
  fetch_all();
  lent_ = false;
  node_ = nullptr;
  if (place_in_scope_) {
    scoped().erase(*place_in_scope_);
  }
  place_in_scope_.reset();
}

Array::~Array() {
  if (place_in_scope_) {
    scoped().erase(*place_in_scope_);
  }
  if (host() != nullptr) {
    memory_use().host -= host_bytes();
    std::free(host());
  }
}

void Array::fetch_all() {
  if (host() != nullptr) {
    return;
  }
  std::unique_ptr<void, decltype(&std::free)> copy(allocate_host(host_bytes()), std::free);
  if (!copy) {
    throw_host_out_of_memory(host_bytes());
  }
  download(ready_for_download(node_), 0, length_, copy.get());
  memory_use().host += host_bytes();
  host_.store(copy.release(), std::memory_order_release);
}

const void* Array::in_block(Length offset) const {
  const auto at = static_cast<std::size_t>(offset - block_start_) * element_bytes(host_type_);
  return offset >= block_start_ && at < block_.size() ? &block_[at] : nullptr;
}

void Array::fetch_block(Length offset) {
  if (++blocks_fetched_ > kMaxBlocks) {
    fetch_all();
    return;
  }
  const Length start = offset / kBlockLength * kBlockLength;
  const Length count = std::min(kBlockLength, length_ - start);
  std::vector<char> block(count * element_bytes(host_type_));
  download(convert(node_, host_type_), start, count, block.data());
  block_ = std::move(block);
  block_start_ = start;
}

void Array::lend() {
  if (!lent_) {
    fingerprint_ = fingerprint(host(), host_bytes());
    lent_ = true;
  }
}

bool Array::host_changed() const {
  return lent_ && fingerprint(host(), host_bytes()) != fingerprint_;
}

void Array::synchronise() {
  const std::uint64_t now = lent_ ? fingerprint(host(), host_bytes()) : fingerprint_;
  if (now != fingerprint_) {
    node_ = upload(host_type_, host(), length_);
    fingerprint_ = now;
  }
}

}  // namespace cuarray::r
