// All the steps of a small slice as one kernel, made from the plan of a map of a single slice.
//
// It runs once it has been compiled. The replay's own steps give the same bits until then, since
// they follow the kernel's order of operations: see Mapped::team.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/fusion/slice_program.h"
#include "core/tape/plan.h"

namespace cuarray::tape {

class SliceKernel {
 public:
  // Null if the plan is not one for such a kernel, or the back end has none.
  static std::unique_ptr<SliceKernel> of(const Plan::Contents& plan, int team,
                                         std::vector<int> carried);

  // The outputs of the last round, or nothing until the kernel is ready.
  std::optional<Nodes> run(const Nodes& inputs, Length slices, Length rounds,
                           std::uint64_t key_shift, std::uint64_t key_step);
  // So many rounds take well under a second.
  [[nodiscard]] Length rounds_in_launch(Length slices) const;

 private:
  SliceProgram program_;
  Nodes constants_;
  std::vector<DType> output_types_;
  std::unique_ptr<SliceExecutable> executable_;
  // The instructions of one round of one slice.
  double work_ = 0;
};

// Shows every new program to `observer`. Null ends that.
void set_slice_observer(void (*observer)(const SliceProgram& program));

}  // namespace cuarray::tape
