// The loops around a Program on the CPU back end. src/cpu/program.cpp calls them on blocks of
// inputs that its interpreter has computed.
#ifndef CUARRAY_KERNELS_PROGRAM_HOST_H
#define CUARRAY_KERNELS_PROGRAM_HOST_H

#include <utility>

#include "program/basics.h"

namespace cuarray::scalar {

struct HostBlock {
  const Word* words;
  const void* const* inputs;
  long long first;
  long long count;
};

// An [inner, length, outputs / inner] array is reduced in `parts`, each with a state per output.
struct HostFold {
  void* states;
  long long inner;
  long long length;
  long long outputs;
  long long parts;
};

template <class Outcome, class... Inputs>
constexpr auto input_numbers(Outcome (* /*run*/)(const Word*, long long, Inputs...)) {
  return std::index_sequence_for<Inputs...>{};
}

template <class Outcome, class... Inputs, std::size_t... K>
inline Outcome run_one(Outcome (*run)(const Word*, long long, Inputs...), const HostBlock& block,
                       long long k, std::index_sequence<K...> /*numbers*/) {
  return run(block.words, block.first + k, static_cast<const Inputs*>(block.inputs[K])[k]...);
}

template <class Program>
void run_block(const HostBlock& block) {
  for (long long k = 0; k < block.count; ++k) {
    if (const int check = run_one(Program::run, block, k, input_numbers(Program::run))) {
      note_failure(block.words, block.first + k, check);
      return;
    }
  }
}

template <class Program>
void start_fold(const HostFold& fold) {
  for (long long k = 0; k < fold.outputs * fold.parts; ++k) {
    static_cast<Folded<Program>*>(fold.states)[k] = {};
  }
}

template <class Program>
void fold_block(const HostBlock& block, const HostFold& fold, long long part) {
  auto* states = static_cast<Folded<Program>*>(fold.states) + part * fold.outputs;
  long long row = block.first % fold.inner;
  long long along = block.first / fold.inner % fold.length;
  states += block.first / fold.inner / fold.length * fold.inner;
  for (long long k = 0; k < block.count; ++k) {
    states[row].add(run_one(Program::run, block, k, input_numbers(Program::run)), along, false);
    if (++row == fold.inner) {
      row = 0;
      if (++along == fold.length) {
        along = 0;
        states += fold.inner;
      }
    }
  }
}

template <class Program>
void finish_fold(const HostFold& fold, void* out) {
  using State = Folded<Program>;
  for (long long output = 0; output < fold.outputs; ++output) {
    State total;
    for (long long part = 0; part < fold.parts; ++part) {
      total.merge(static_cast<const State*>(fold.states)[part * fold.outputs + output]);
    }
    static_cast<typename State::Value*>(out)[output] = total.result(fold.length);
  }
}

}  // namespace cuarray::scalar

#endif
