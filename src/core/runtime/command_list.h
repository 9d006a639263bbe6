// Launches and products that have been made once, ready to be made again at the same addresses.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include "core/runtime/backend.h"

namespace cuarray {

class CommandList {
 public:
  struct Launch {
    Kernel kernel;
    std::shared_ptr<Executable> executable;
    // The arguments that are keys which vary.
    std::vector<Register> keys;
  };
  using Command = std::variant<Launch, MatrixProduct>;

  void add(const Kernel& kernel, std::shared_ptr<Executable> executable);
  void add(const MatrixProduct& product);
  // Draws that are added with this key get another in each run.
  void vary_key(std::uint64_t key) { varying_keys_.insert(key); }
  [[nodiscard]] std::size_t size() const { return commands_.size(); }
  [[nodiscard]] const std::vector<Command>& commands() const { return commands_; }

  // Adds `key_change` to the keys that vary, and runs. It calls `poll` now and then.
  void run(std::uint64_t key_change, void (*poll)());

 private:
  void capture_if_due();

  std::vector<Command> commands_;
  std::unordered_set<std::uint64_t> varying_keys_;
  // The first command with each kernel, while there may be a capture.
  std::unordered_map<const Executable*, std::size_t> firsts_;
  std::size_t bytes_written_ = 0;
  bool has_run_ = false;
  bool was_ready_ = false;
  bool may_capture_ = true;
  std::function<void()> captured_;
};

}  // namespace cuarray
