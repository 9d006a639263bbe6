// One step of the tape, and what its rule is given in a backward sweep and in a map.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/algebra/dense.h"
#include "core/fusion/kernel.h"
#include "core/tape/tape.h"

namespace cuarray::tape {

struct Backward {
  const Nodes& in;
  const NodePtr& out;
  // The derivative of the final number by `out`.
  const NodePtr& bar;
  std::vector<bool> wants;
  bool careful;
  // The rule puts the derivative by each wanted input here, unless that is zero.
  Nodes bars;
};

// The same values in the row of each slice, unless x has such rows of `length` elements already.
NodePtr for_each_slice(const NodePtr& x, Length length, Length slices);

// Each value of n elements has become a matrix with a row for each slice and n columns.
struct Mapped {
  Length slices;
  const Nodes& in;
  // An input that does not vary is as it was in the record.
  std::vector<bool> varies;
  // Whether each slice has kept to the record so far.
  NodePtr& valid;
  // What is added to the key of each draw in the record.
  std::uint64_t key_shift;
  // If not 0, the steps must round as in a slice kernel with this many threads to a slice.
  int team;

  [[nodiscard]] std::uint64_t shifted(std::uint64_t key) const;
  // An input with a row for each slice, whether or not it varies.
  [[nodiscard]] NodePtr spread(std::size_t k) const;
  [[nodiscard]] Nodes all_spread() const;
  [[nodiscard]] Length length(std::size_t k) const {
    return in[k]->length / (varies[k] ? slices : 1);
  }
  // A reduction of each slice's values.
  [[nodiscard]] NodePtr reduced(const NodePtr& x, Reduction reduction) const;
  // Keeps the slices whose row of `mask` is all TRUE.
  void require(const NodePtr& mask) const;
  // A view of each slice's values, of `length` elements if that cuts its last axis short.
  [[nodiscard]] NodePtr viewed(const NodePtr& x, std::vector<Axis> axes, Length offset = 0,
                               Length length = -1) const;
  // To and from an order in which each slice's values lie together.
  [[nodiscard]] NodePtr by_slice(const NodePtr& x) const;
  [[nodiscard]] NodePtr by_element(const NodePtr& x) const;
  // Each slice's 1-based positions, as positions in the whole matrix.
  [[nodiscard]] NodePtr in_whole(const NodePtr& positions) const;
};

struct Rule {
  // It gives null where the record does not hold for these inputs.
  std::function<NodePtr(const Nodes& in)> forward;
  // There is none for a result that is piecewise constant.
  std::function<void(Backward& step)> adjoint;
  std::function<NodePtr(const Mapped& step)> mapped;
  // Whether it can fail, and so must run even if nothing uses its result.
  bool checks = false;
  // Rules with one signature give the same for the same inputs, so a replay runs one of them.
  // Zero is none.
  std::uint64_t signature = 0;
  // For a loop, the most elements that a slice has alive within it.
  Length room = 0;
  // Whether it needs its inputs in memory.
  bool stores_inputs = false;
};

// Of a rule's name and all that it has besides its inputs.
std::uint64_t signature_of(std::string_view name, std::vector<Length> settings = {});

// Rows of a constant matrix, at recorded positions.
struct Resample {
  Dense source;
  NodePtr positions;
  bool is_transposed = false;
};

struct Step {
  Rule rule;
  // The step that gave each input, or -1 for a constant.
  std::vector<int> sources;
  // Values from within the section are kept only for a backward sweep.
  Nodes in;
  NodePtr out;
  DType type;
  Length length;
  // A bit for each section with an input that the result varies smoothly with.
  unsigned smooth_in;
  // What the result is, if it is that.
  Resample resample{};
};

// Runs the rule, unless its `result` is known, and adds a step.
NodePtr record(Rule rule, const Nodes& in);
NodePtr record(Rule rule, const Nodes& in, NodePtr result);

// The same for a rule whose inputs and result correspond element by element.
NodePtr record_elementwise(std::function<NodePtr(const Nodes&)> forward,
                           std::function<void(Backward&)> adjoint, const Nodes& in,
                           std::uint64_t signature);

[[noreturn]] void throw_no_derivative(const std::string& what);

// A reference to a step lasts while more are added.
Step& step_at(int index);
int first_step_of_section();
const std::vector<int>& input_steps_of_section();
unsigned bit_of_section();

// A key for the section's next draw, and the number of its slice.
std::pair<std::uint64_t, NodePtr> next_draw(std::uint64_t key, Length length);
// Each draw's key is this much more than the one before.
constexpr std::uint64_t kKeyStep = 0x9E3779B97F4A7C15;
void skip_draws(std::uint64_t count);

// Whether the innermost section repeats a round of a loop.
bool is_round();

}  // namespace cuarray::tape
