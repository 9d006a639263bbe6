// Launches and products that have been made once, ready to be made again at the same addresses.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <unordered_set>
#include <variant>
#include <vector>

#include "core/runtime/backend.h"

namespace cuarray {

class CommandList {
 public:
  void add(const Kernel& kernel, std::shared_ptr<Executable> executable);
  void add(const MatrixProduct& product);
  // Draws that are added with this key get another in each run.
  void vary_key(std::uint64_t key) { varying_keys_.insert(key); }
  [[nodiscard]] std::size_t size() const { return commands_.size(); }

  // Adds `key_change` to the keys that vary, and runs. It calls `poll` now and then.
  void run(std::uint64_t key_change, void (*poll)());

 private:
  struct Launch {
    Kernel kernel;
    std::shared_ptr<Executable> executable;
  };
  using Command = std::variant<Launch, MatrixProduct>;

  // An argument of a launch.
  struct KeyPlace {
    std::size_t command;
    Register argument;
  };

  void capture_if_due();

  std::vector<Command> commands_;
  std::unordered_set<std::uint64_t> varying_keys_;
  std::vector<KeyPlace> key_places_;
  std::size_t bytes_written_ = 0;
  bool has_run_ = false;
  bool was_ready_ = false;
  bool may_capture_ = true;
  std::function<void()> captured_;
};

}  // namespace cuarray
