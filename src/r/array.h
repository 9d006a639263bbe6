// What stands behind one R vector: its node, and the copy that host code reads and writes.
#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <optional>
#include <utility>
#include <vector>

#include "core/graph/node.h"
#include "r/callers.h"

namespace cuarray::r {

class Array {
 public:
  explicit Array(NodePtr node)
      : node_(std::move(node)), length_(node_->length), host_type_(double_precision(node_->type)) {}
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array();

  [[nodiscard]] Length length() const { return length_; }
  [[nodiscard]] std::size_t host_bytes() const { return length_ * element_bytes(host_type_); }

  // The values as of the last synchronise().
  [[nodiscard]] const NodePtr& node() const { return node_; }

  // For the array in a buffer's cell, which nothing else sees. It must have no host copy.
  NodePtr& private_node() { return node_; }

  // Null until fetch_all(). The copy then stays where it is for as long as the vector lives.
  [[nodiscard]] void* host() const { return host_.load(std::memory_order_acquire); }
  void fetch_all();

  // Element `offset` if the last block has it, and otherwise null.
  [[nodiscard]] const void* in_block(Length offset) const;
  // Fetches the block around an element; or everything, if the array is being read through.
  void fetch_block(Length offset);

  // A writable pointer to the host copy is out. Until revoke(), that copy is the master.
  void lend();
  void revoke() { lent_ = false; }
  [[nodiscard]] bool is_lent() const { return lent_; }
  [[nodiscard]] bool host_changed() const;
  // Uploads the host copy if it has been written to.
  void synchronise();

  // The vectors of with_gpu(), oldest first. One that leaves keeps only its host copy, and has no
  // node.
  static std::list<Array*>& scoped();
  void join_scope();
  void leave_scope();
  [[nodiscard]] bool is_scoped() const { return place_in_scope_.has_value(); }
  std::size_t small_reads = 0;

  // Kept by the ALTREP methods.
  Length elements_read = 0;
  Borrowers borrowers;
  bool download_reported = false;

  // See holds_exact_integers() in r/operands.h.
  bool holds_exact_integers = false;

 private:
  NodePtr node_;
  Length length_;
  DType host_type_;
  std::atomic<bool> lent_{false};
  std::atomic<void*> host_{nullptr};
  std::uint64_t fingerprint_ = 0;
  std::vector<char> block_;
  Length block_start_ = 0;
  int blocks_fetched_ = 0;
  std::optional<std::list<Array*>::iterator> place_in_scope_;
};

}  // namespace cuarray::r
