#include "core/geometry/geometry.h"

#include <algorithm>
#include <utility>

#include "core/fusion/evaluate.h"
#include "core/geometry/backend.h"
#include "core/graph/graph.h"
#include "core/graph/reduce.h"
#include "core/runtime/counters.h"
#include "core/runtime/runtime.h"

namespace cuarray {
namespace {

// With fewer queries than this, a GPU is filled by dividing the candidates too.
constexpr Length kEnoughSearches = Length{1} << 16;
constexpr Length kMaxParts = 1024;
// A part has at least this many candidates for each neighbour, so that merging costs little.
constexpr Length kCandidatesPerNeighbour = 256;

Points points_of(const NodePtr& doubles, Length rows) {
  return {static_cast<const double*>(force(doubles)), rows, doubles->length / rows};
}

bool all_finite(const NodePtr& x) {
  return reduce_all(operate(Op::is_finite, x), Reducer::All, false).as<double>() == 1;
}

}  // namespace

NodePtr distances(const NodePtr& x, Length rows, Metric metric, double power) {
  const Length pairs =
      checked_length(static_cast<double>(rows) * static_cast<double>(rows - 1) / 2);
  if (pairs == 0 || x->length == 0) {
    return constant(DType::float64, scalar::na<double>(), pairs);
  }
  const NodePtr values = convert(x, DType::float64);
  const Points points = points_of(values, rows);
  if (metric == Metric::euclidean && all_finite(values)) {
    metric = Metric::finite_euclidean;
  }
  StoragePtr out = allocate(DType::float64, pairs);
  record_event(Event::kernel, out->bytes(), [&] {
    backend().geometry().distances(points, metric, power, static_cast<double*>(out->data()));
  });
  return stored(DType::float64, pairs, std::move(out));
}

Neighbours nearest(const NodePtr& x, Length rows, const NodePtr& queries, Length query_rows,
                   Length wanted, bool takes_root) {
  const Length length =
      checked_length(static_cast<double>(query_rows) * static_cast<double>(wanted));
  if (length == 0) {
    return {constant(DType::integer, 0, 0), constant(DType::float64, 0, 0)};
  }
  const NodePtr candidates = convert(x, DType::float64);
  const NodePtr asked = queries == x ? candidates : convert(queries, DType::float64);
  const Length parts = std::clamp<Length>(
      std::min(kEnoughSearches / query_rows, rows / (kCandidatesPerNeighbour * wanted)), 1,
      kMaxParts);
  const Length slots = length * parts;
  const NodePtr indices = uninitialised(DType::integer, slots);
  const NodePtr found = uninitialised(DType::float64, slots);
  const NeighbourSearch search{points_of(candidates, rows),
                               points_of(asked, query_rows),
                               wanted,
                               parts,
                               takes_root,
                               static_cast<double*>(force(found)),
                               static_cast<int*>(force(indices))};
  record_event(Event::kernel, found->bytes(), [&] { backend().geometry().search(search); });
  return {view(indices, 0, {{length, 1}}), view(found, 0, {{length, 1}})};
}

}  // namespace cuarray
