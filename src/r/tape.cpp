// Routines that record, differentiate, replay and map.
#include "core/tape/tape.h"

#include <R_ext/Utils.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

#include "core/fusion/evaluate.h"
#include "core/graph/bind.h"
#include "core/graph/formula.h"
#include "core/graph/graph.h"
#include "core/graph/reduce.h"
#include "core/tape/loop.h"
#include "r/host_access.h"
#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

CUARRAY_EXPORT_PLAIN(is_recorded);

bool is_recording() { return tape::is_open(); }
CUARRAY_EXPORT_PLAIN(is_recording);

// `purpose` counts from 0, as tape::Purpose does.
void open_section(int purpose, double most_steps) {
  tape::set_escape_observer([](bool is_too_long) {
    if (is_r_thread()) {
      call_package("note_escape", Rf_ScalarLogical(static_cast<int>(is_too_long)));
    }
  });
  tape::open_section(static_cast<tape::Purpose>(purpose), most_steps);
}
CUARRAY_EXPORT(open_section);

void close_section() { tape::close_section(); }
CUARRAY_EXPORT_PLAIN(close_section);

bool is_spoilt() { return tape::is_spoilt(); }
CUARRAY_EXPORT_PLAIN(is_spoilt);

SEXP with_attributes_of(SEXP x, const NodePtr& values) {
  return new_array_with(values, [&](SEXP result) { SHALLOW_DUPLICATE_ATTRIB(result, x); });
}

Nodes nodes_of(SEXP list) {
  Nodes nodes;
  for (SEXP x : elements_of(list)) {
    nodes.push_back(operand(x));
  }
  return nodes;
}

SEXP tape_input(SEXP x) { return with_attributes_of(x, tape::input(operand(x))); }
CUARRAY_EXPORT(tape_input);

void draw_for_slice(SEXP number) { tape::draw_for_slice(operand(number)); }
CUARRAY_EXPORT(draw_for_slice);

bool draws_for_slices() { return tape::draws_for_slices(); }
CUARRAY_EXPORT_PLAIN(draws_for_slices);

Rcpp::List tape_gradients(SEXP value, SEXP inputs, bool careful, bool is_recorded) {
  const Nodes found = tape::gradients(operand(value), nodes_of(inputs), careful, is_recorded);
  Rcpp::List arrays(found.size());
  for (R_xlen_t k = 0; k < arrays.size(); ++k) {
    arrays[k] = with_attributes_of(VECTOR_ELT(inputs, k), found[k]);
  }
  return arrays;
}
CUARRAY_EXPORT(tape_gradients);

// Whether any of some doubles is NA or NaN, which the tape does not hear of.
bool has_nan_unrecorded(SEXP list) {
  const tape::Pause pause;
  const std::vector<SEXP> values = elements_of(list);
  return std::any_of(values.begin(), values.end(), [](SEXP x) {
    if (find_own_vector(x) != nullptr) {
      return reduce_all(operate(Op::is_na, operand(x)), Reducer::Any, false).as<double>() != 0;
    }
    const auto* first = static_cast<const double*>(host_data(x));
    return std::any_of(first, first + XLENGTH(x), [](double value) { return std::isnan(value); });
  });
}
CUARRAY_EXPORT(has_nan_unrecorded);

void check_for_interrupt() {
  with_r([] {
    R_CheckUserInterrupt();
    return R_NilValue;
  });
}

SEXP new_replay(SEXP outputs, bool fuses_slices) {
  auto replay = std::make_unique<tape::Replay>(nodes_of(outputs), check_for_interrupt);
  if (fuses_slices && tape::may_roll_loops()) {
    replay->fuse_slices();
  }
  return Rcpp::XPtr<tape::Replay>(replay.release());
}
CUARRAY_EXPORT(new_replay);

// How many steps and draws have been recorded.
std::vector<double> tape_place() {
  return {static_cast<double>(tape::step_count()), static_cast<double>(tape::draw_count())};
}
CUARRAY_EXPORT_PLAIN(tape_place);

void open_round(double draws) { tape::open_round(static_cast<std::uint64_t>(draws)); }
CUARRAY_EXPORT(open_round);

using LoopPointer = std::shared_ptr<tape::Loop>;

SEXP new_loop(SEXP next, double draws_before) {
  return Rcpp::XPtr<LoopPointer>(new LoopPointer(std::make_shared<tape::Loop>(
      nodes_of(next), static_cast<std::uint64_t>(draws_before), check_for_interrupt)));
}
CUARRAY_EXPORT(new_loop);

// The number of rounds that were done, and the variables after them.
Rcpp::List roll_loop(SEXP pointer, SEXP variables, Length rounds) {
  const Rcpp::XPtr<LoopPointer> own(pointer);
  const LoopPointer loop = std::move(*own);
  Nodes state = nodes_of(variables);
  const Length done = loop->roll(state, rounds);
  Rcpp::List arrays(state.size() - 1);
  for (R_xlen_t k = 0; done > 0 && k < arrays.size(); ++k) {
    arrays[k] = with_attributes_of(VECTOR_ELT(variables, k), state[k]);
  }
  return Rcpp::List::create(static_cast<double>(done), arrays);
}
CUARRAY_EXPORT(roll_loop);

// Its steps, the most elements that a slice has alive, and the bytes of its constants.
std::vector<double> replay_sizes(SEXP pointer) {
  const tape::Replay& replay = *Rcpp::XPtr<tape::Replay>(pointer);
  return {static_cast<double>(replay.steps()), static_cast<double>(replay.peak_elements()),
          static_cast<double>(replay.bytes_held())};
}
CUARRAY_EXPORT_PLAIN(replay_sizes);

// Each download is a wait, which takes longer than a small gradient's kernels.
std::vector<double> download_together(const Nodes& parts) {
  const NodePtr all = convert(stack(parts, 1), DType::float64);
  std::vector<double> numbers(all->length);
  if (!numbers.empty()) {
    download(ready_for_download(all), 0, all->length, numbers.data());
  }
  return numbers;
}

// The outputs with these `attributes`, or NULL if the record does not hold or has been saved and
// read back. With no `slices`, the inputs are those of one run. `keys` is NULL, or has the key that
// the record drew with and the one for this run.
SEXP run_replay(SEXP pointer, SEXP inputs, Length slices, SEXP attributes,
                const std::vector<bool>& to_host, SEXP keys) {
  const auto key = [keys](int k) {
    return keys == R_NilValue ? 0 : random_key(Rcpp::as<std::vector<double>>(VECTOR_ELT(keys, k)));
  };
  auto* replay = static_cast<tape::Replay*>(R_ExternalPtrAddr(pointer));
  const std::optional<Nodes> found =
      replay != nullptr ? replay->run(nodes_of(inputs), slices, key(1) - key(0)) : std::nullopt;
  if (!found) {
    return R_NilValue;
  }
  Nodes plain;
  for (std::size_t k = 0; k < to_host.size(); ++k) {
    plain.insert(plain.end(), to_host[k] ? 1 : 0, found->at(k));
  }
  const std::vector<double> numbers = download_together(plain);
  auto next = numbers.begin();
  Rcpp::List arrays(found->size());
  for (std::size_t k = 0; k < found->size(); ++k) {
    const auto place = static_cast<R_xlen_t>(k);
    SEXP own = place < XLENGTH(attributes) ? VECTOR_ELT(attributes, place) : R_NilValue;
    const bool is_plain = k < to_host.size() && to_host[k];
    // A mask that no guard has touched need not be read.
    if (slices > 0 && k + 1 == found->size() && found->back()->kind == Kind::constant) {
      arrays[place] = true;
      continue;
    }
    if (!is_plain) {
      arrays[place] = new_array((*found)[k], own);
      continue;
    }
    arrays[place] = Rcpp::NumericVector(next, next + (*found)[k]->length);
    next += (*found)[k]->length;
    with_r([&] {
      set_attributes(VECTOR_ELT(arrays, place), own);
      return R_NilValue;
    });
  }
  return arrays;
}
CUARRAY_EXPORT(run_replay);

}  // namespace
}  // namespace cuarray::r
