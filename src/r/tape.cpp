// Routines that record, differentiate, replay and map.
#include "core/tape/tape.h"

#include <R_ext/Utils.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/fusion/evaluate.h"
#include "core/graph/formula.h"
#include "core/graph/graph.h"
#include "core/graph/reduce.h"
#include "core/tape/replay.h"
#include "r/host_access.h"
#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

CUARRAY_EXPORT_PLAIN(is_recorded);

bool is_recording() { return tape::is_open(); }
CUARRAY_EXPORT_PLAIN(is_recording);

void open_section(bool differentiates, double most_steps) {
  tape::set_escape_observer([](bool is_too_long) {
    if (is_r_thread()) {
      call_package("note_escape", Rf_ScalarLogical(static_cast<int>(is_too_long)));
    }
  });
  tape::open_section(differentiates, most_steps);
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

SEXP new_replay(SEXP outputs) {
  return Rcpp::XPtr<tape::Replay>(new tape::Replay(nodes_of(outputs), check_for_interrupt));
}
CUARRAY_EXPORT(new_replay);

// Its steps, the most elements that a slice has alive, and the bytes of its constants.
std::vector<double> replay_sizes(SEXP pointer) {
  const tape::Replay& replay = *Rcpp::XPtr<tape::Replay>(pointer);
  return {static_cast<double>(replay.steps()), static_cast<double>(replay.peak_elements()),
          static_cast<double>(replay.bytes_held())};
}
CUARRAY_EXPORT_PLAIN(replay_sizes);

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
  // All the work is started before the first wait.
  for (std::size_t k = 0; k < to_host.size(); ++k) {
    force(found->at(k));
  }
  Rcpp::List arrays(found->size());
  for (std::size_t k = 0; k < found->size(); ++k) {
    const auto place = static_cast<R_xlen_t>(k);
    SEXP own = place < XLENGTH(attributes) ? VECTOR_ELT(attributes, place) : R_NilValue;
    const bool is_plain = k < to_host.size() && to_host[k];
    arrays[place] = is_plain ? downloaded((*found)[k], [own](SEXP x) { set_attributes(x, own); })
                             : new_array((*found)[k], own);
  }
  return arrays;
}
CUARRAY_EXPORT(run_replay);

}  // namespace
}  // namespace cuarray::r
