// A section of the tape, made ready to run again on other inputs.
#pragma once

#include <optional>
#include <vector>

#include "core/tape/plan.h"
#include "core/tape/slice_kernel.h"
#include "core/tape/step.h"

namespace cuarray::tape {

class Replay {
 public:
  // Takes the steps of the innermost section that the outputs and the guards need. A long replay
  // calls `poll` now and then, which may throw. A round's inputs are those of the section that it
  // reads, and then the recorded values from before it.
  Replay(const Nodes& outputs, void (*poll)());

  // The outputs, or nothing if the record does not hold for these inputs or a step cannot be
  // mapped. With some `slices`, values are laid out as in Mapped, and after the outputs comes a
  // mask of the slices that the record holds for.
  [[nodiscard]] std::optional<Nodes> run(const Nodes& inputs, Length slices,
                                         std::uint64_t key_shift);

  // The same, with neither a plan nor a slice kernel. A round may take and give values that all
  // slices share, which have no row for each.
  [[nodiscard]] std::optional<Nodes> run_steps(const Nodes& inputs, Length slices,
                                               std::uint64_t key_shift) const;

  // Makes a slice kernel for its maps, if its slices are small enough.
  void fuse_slices();
  [[nodiscard]] SliceKernel* slice_kernel() const { return slice_kernel_.get(); }

  // For a round, which of the section's inputs it reads, and what it reads from before.
  [[nodiscard]] const std::vector<int>& carried() const { return carried_; }
  Nodes take_captures() { return std::move(captures_); }

  [[nodiscard]] bool checks() const;
  // With all that they are made from.
  [[nodiscard]] Nodes constants() const;
  // The most elements that one slice has alive at a time.
  [[nodiscard]] Length peak_elements() const { return peak_; }
  [[nodiscard]] std::size_t steps() const { return lines_.size(); }
  // About how much memory its constants keep alive.
  [[nodiscard]] std::size_t bytes_held() const;

 private:
  // A value is a constant, or is in a slot.
  struct Operand {
    NodePtr constant;
    int slot;
    bool is_last_use;
  };

  struct Line {
    Rule rule;
    std::vector<Operand> operands;
    int slot;
    Length length;
    bool is_used;
    // A later step will store it, so those before that had better read it than compute it.
    bool is_stored_early;
    // How many kernels would compute it if it stayed lazy, as far as that matters.
    int kernels = 0;
  };

  struct Slots {
    // Hands over the operands, and lets go of each at its last use.
    void fetch(const std::vector<Operand>& operands, Nodes& in, std::vector<bool>& in_varies);

    Nodes values;
    std::vector<bool> varies;
  };

  struct Input {
    int slot;
    DType type;
    Length length;
  };

  // A step of a round that is the same for all slices.
  static NodePtr run_once(const Line& line, const Mapped& step);
  static NodePtr run_forward(const Line& line, const Nodes& in);
  void mark_early_stores();
  void count_kernels();
  Operand captured(const NodePtr& x);
  void keep_inputs(const std::vector<bool>& is_needed);
  [[nodiscard]] int team_size() const;

  std::vector<Line> lines_;
  std::vector<Input> inputs_;
  std::vector<int> carried_;
  Nodes captures_;
  std::vector<Operand> outputs_;
  int slots_;
  void (*poll_)();
  Length peak_ = 0;
  bool is_round_;

  int team_ = 0;
  // Whether a slice may leave the record.
  bool may_fail_ = true;
  std::unique_ptr<SliceKernel> slice_kernel_;

  Plan plan_;
};

}  // namespace cuarray::tape
