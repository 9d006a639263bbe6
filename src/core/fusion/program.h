// Runs a user's kernel, with the expressions of its inputs fused into it. It runs at once, because
// whether it fails depends on the values.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "core/fusion/kernel.h"
#include "core/graph/node.h"

namespace cuarray {

struct ProgramCall {
  // Defines the struct that inst/kernels/program/basics.h describes.
  std::string_view source;
  bool allows_fma = false;
  // Whether it has checks that can fail, and whether it is C code that nothing has checked.
  bool may_fail = false;
  bool is_unchecked = false;
  // Whether it has loops, which end early at an interrupt.
  bool loops = false;
  // Compiles it and no more.
  bool is_dry_run = false;

  Length count = 0;
  // The program gets one element of each. They have `count` elements.
  std::vector<NodePtr> inputs;
  // It gets the addresses of these, and may write to those that nothing else holds.
  std::vector<NodePtr> arrays;
  std::uint64_t key = 0;
  // A reduction writes to the last array.
  std::optional<Reduction> reduction;
};

// The first element at which a check failed, and the number of that check.
struct ProgramFailure {
  Length position;
  int check;
};

// `meanwhile` is called while the device works. It may compute nothing.
std::optional<ProgramFailure> run_program(
    const ProgramCall& call, const std::function<void()>& meanwhile = [] {});

}  // namespace cuarray
