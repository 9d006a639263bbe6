// The tape: a record of what a function's run did to its inputs, behind gradients, replay and maps.
//
// The engine's constructors ask is_recorded() of their operands, and then call their namesakes in
// core/tape/rules.h. Whatever else reads a node calls leave() first.
#pragma once

#include <cstdint>

#include "core/graph/node.h"

namespace cuarray::tape {

// The number of the running recording, or 0 while there is none or it is paused.
inline std::uint32_t live_recording = 0;

inline bool is_recorded(const Node& x) {
  return live_recording != 0 && x.recording == live_recording;
}
inline bool is_recorded(const NodePtr& x) { return x && is_recorded(*x); }
template <class... More>
bool is_recorded(const NodePtr& x, const More&... more) {
  return is_recorded(x) || is_recorded(more...);
}

// The engine's own work within one step is no part of the record.
class Pause {
 public:
  Pause() : resumed_(live_recording) { live_recording = 0; }
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
  ~Pause() { live_recording = resumed_; }

 private:
  std::uint32_t resumed_;
};

template <class Work>
auto unrecorded(Work work) {
  const Pause pause;
  return work();
}

// x is about to be read by something with no rule. The record then holds only for x's present
// values, which a guard checks. If those vary smoothly with an input, its section is spoilt.
void leave(const NodePtr& x);
// It is told each time that a section is spoilt.
void set_escape_observer(void (*observer)(bool is_too_long));

// Sections nest, as when a gradient is taken inside a map. All else is about the innermost. One
// that passes `most_steps` is spoilt.
enum class Purpose : std::uint8_t { gradient, replay, map, round };
void open_section(Purpose purpose, double most_steps);
void close_section();
bool is_open();
bool is_spoilt();
int step_count();

// Opens a section that repeats a loop's last round, from when `draws` had been made. It leaves no
// trace on the section around it: neither a guard, nor a draw, nor the spoiling of it.
void open_round(std::uint64_t draws);
// Whether a loop may become one step, which has no adjoint.
bool may_roll_loops();
// Whether the outermost section is a map's, and whether it has a limit on its steps.
bool is_for_map();
bool has_step_limit();
std::uint64_t draw_count();

// A new node with x's values, whose uses are recorded.
NodePtr input(const NodePtr& x);

// Makes random draws a function of this input, which is the number of a slice.
void draw_for_slice(const NodePtr& number);
bool draws_for_slices();

// The derivatives of a single number by some inputs, which the tape `records` too. A `careful`
// sweep is slower, and keeps what the number does not depend on from adding NaN.
Nodes gradients(const NodePtr& value, const Nodes& inputs, bool careful, bool records);

}  // namespace cuarray::tape
