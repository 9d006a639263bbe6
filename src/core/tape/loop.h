// The rounds of a loop as one step of the tape, which repeats the record of a single round.
#pragma once

#include <memory>
#include <optional>

#include "core/tape/replay.h"

namespace cuarray::tape {

class Loop : public std::enable_shared_from_this<Loop> {
 public:
  // The innermost section is the round, which began after `draws_before`. `next` has what it gave
  // for each of its inputs. The last of those counts the rounds.
  Loop(Nodes next, std::uint64_t draws_before, void (*poll)());

  // Does up to `rounds` more rounds on the variables in `state`, and records them. It gives how
  // many it did. That is fewer if the round does not hold for all, and none if it would not pay.
  Length roll(Nodes& state, Length rounds);

 private:
  [[nodiscard]] bool is_worth_rolling() const;
  void record_rounds(Nodes& state, Nodes in, const Nodes& found, Length rounds);

  // These take the inputs of the round, and give its outputs as Replay::run() does.
  [[nodiscard]] std::optional<Nodes> run(Nodes inputs, Length slices, Length rounds,
                                         std::uint64_t key_shift);
  [[nodiscard]] std::optional<Nodes> run_steps(Nodes inputs, Length slices, Length rounds,
                                               std::uint64_t key_shift) const;
  // Takes the inputs a stretch of rounds further. It gives those that are carried, and any mask.
  std::optional<Nodes> run_stretch(Nodes& inputs, Length slices, std::uint64_t key_shift);
  [[nodiscard]] Length stretch() const;
  void carry(const Nodes& outputs, Nodes& inputs) const;

  std::unique_ptr<Replay> round_;
  std::uint64_t draws_before_;
  std::uint64_t draws_;
  void (*poll_)();
  // Of a stretch.
  Plan plan_;
};

}  // namespace cuarray::tape
