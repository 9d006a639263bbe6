// A replay's launches over memory of its own, so that it runs again with no graph and no planner.
//
// It is traced from a run that did nothing but launch fused kernels and products. That run read no
// value on the host, so its launches depend on nothing but the inputs' sizes and addresses.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/graph/node.h"
#include "core/memory/arena.h"
#include "core/runtime/command_list.h"

namespace cuarray::tape {

class Plan {
 public:
  using Work = std::function<std::optional<Nodes>(const Nodes& inputs)>;

  struct Input {
    DType type;
    Length length;
    // Where it is copied to, or else the stored node that it shows, and how.
    void* copy;
    const Node* source;
    std::vector<Length> layout;
    // A stored node whose values the copy has. While it is held, no buffer writes into it.
    NodePtr copied;
  };

  // Memory of the caller's, and the node that had it.
  struct Read {
    std::weak_ptr<Node> node;
    const void* address;
  };

  struct Contents {
    Arena arena;
    CommandList commands;
    std::vector<Input> inputs;
    Nodes outputs;
    std::unordered_map<const Node*, Read> reads;
    Nodes constants;
    std::uint64_t key_shift = 0;
  };

  // The plan that is being traced, which the engine tells of what it does; or null.
  static inline Plan* tracing = nullptr;

  Plan();
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan();

  // A plan copies in an input as small as this. It holds only for the same larger ones.
  static bool is_copied(const Node& input);
  // Frees the memory of all plans that are not running.
  static void forget_all();

  // Does the work, and becomes its plan if it can. It holds on to the work's `constants`. A plan
  // copies each input and output, so it needs so many `commands_for_each` to be worth having.
  std::optional<Nodes> trace(const Work& work, const Nodes& inputs, std::uint64_t key_shift,
                             Nodes constants, std::size_t commands_for_each);
  void abandon();
  // Null unless it can run.
  [[nodiscard]] const Contents* contents() const { return contents_.get(); }
  // Does the same work as at each call with these `slices`: by the plan, or else itself.
  std::optional<Nodes> run(const Work& work, const Nodes& inputs, Length slices,
                           std::uint64_t key_shift, const std::function<Nodes()>& constants,
                           std::size_t commands_for_each, void (*poll)());

  StoragePtr allocate(std::size_t bytes);
  void note_read(const NodePtr& x);
  void note_varying_key(std::uint64_t key) { contents_->commands.vary_key(key); }
  void note(const Kernel& kernel, const std::shared_ptr<Executable>& executable);
  void note(const MatrixProduct& product);

 private:
  [[nodiscard]] bool holds_for(const Nodes& inputs) const;
  Nodes run_commands(const Nodes& inputs, std::uint64_t key_shift, void (*poll)());
  bool admits_command_writing(const void* address);
  Nodes bound_inputs(const Nodes& inputs);

  // Null unless it is being traced, or can run.
  std::unique_ptr<Contents> contents_;
  Length slices_ = 0;
  // Runs without a plan since the last with one.
  std::uint64_t unplanned_runs_ = 0;
};

}  // namespace cuarray::tape
