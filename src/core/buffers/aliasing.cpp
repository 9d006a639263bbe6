#include "core/buffers/aliasing.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>
#include <vector>

namespace cuarray {
namespace {

class HazardFinder {
 public:
  HazardFinder(const void* out, Length bytes)
      : first_(static_cast<const char*>(out)), bytes_(bytes) {}

  bool in(const Node& node, bool same_index) {
    const std::pair<const Node*, bool> key{&node, same_index};
    if (node.kind == Kind::patch || std::find(seen_.begin(), seen_.end(), key) != seen_.end()) {
      return false;
    }
    seen_.push_back(key);
    if (node.is_stored()) {
      const auto* data = static_cast<const char*>(node.storage->data());
      const auto bytes = static_cast<Length>(node.bytes());
      const std::less<> before;
      const bool overlaps = before(data, first_ + bytes_) && before(first_, data + bytes);
      return overlaps && !(same_index && data == first_ && bytes == bytes_);
    }
    const bool moves =
        node.kind == Kind::view || node.kind == Kind::gather || node.kind == Kind::overlay;
    return std::any_of(node.inputs.begin(), node.inputs.end(), [&](const NodePtr& input) {
      return input && in(*input, same_index && !moves);
    });
  }

 private:
  const char* first_;
  Length bytes_;
  std::vector<std::pair<const Node*, bool>> seen_;
};

// For each node on a path to the memory, how many of its holders have not been met in the graph.
class ReferenceCounter {
 public:
  explicit ReferenceCounter(const NodePtr& memory)
      : unmet_{{memory.get(), memory.use_count() - 1}} {}

  // Gives whether the node leads to the memory.
  bool visit(const Node& node) {
    bool leads = false;
    for (const NodePtr& input : node.inputs) {
      if (!input || node.kind == Kind::patch) {
        break;
      }
      if (unmet_.count(input.get()) == 0 &&
          std::find(seen_.begin(), seen_.end(), input.get()) == seen_.end()) {
        seen_.push_back(input.get());
        if (visit(*input)) {
          unmet_[input.get()] = input.use_count();
        }
      }
      if (const auto found = unmet_.find(input.get()); found != unmet_.end()) {
        --found->second;
        leads = true;
      }
    }
    return leads;
  }

  [[nodiscard]] bool all_met() const {
    return std::all_of(unmet_.begin(), unmet_.end(),
                       [](const auto& entry) { return entry.second == 0; });
  }

 private:
  std::map<const Node*, long> unmet_;
  std::vector<const Node*> seen_;
};

}  // namespace

bool has_write_hazard(const Node& graph, const void* out, Length bytes, bool same_index) {
  return HazardFinder(out, bytes).in(graph, same_index);
}

bool is_only_reader(const Node& graph, const NodePtr& memory) {
  ReferenceCounter holders(memory);
  return holders.visit(graph) && holders.all_met();
}

}  // namespace cuarray
