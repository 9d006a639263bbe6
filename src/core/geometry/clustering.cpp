#include "core/geometry/clustering.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/fusion/evaluate.h"
#include "core/geometry/backend.h"
#include "core/graph/graph.h"
#include "core/memory/transfer.h"
#include "core/runtime/counters.h"
#include "core/runtime/interrupts.h"
#include "core/runtime/runtime.h"

namespace cuarray {
namespace {

// An interrupt is seen between these.
constexpr int kStepsAtOnce = 1024;

// The leaves from left to right.
std::vector<int> leaf_order(const std::vector<int>& merges) {
  const auto steps = static_cast<int>(merges.size() / 2);
  std::vector<int> order;
  for (std::vector<int> waiting{steps}; !waiting.empty();) {
    const int node = waiting.back();
    waiting.pop_back();
    if (node < 0) {
      order.push_back(-node);
    } else {
      waiting.insert(waiting.end(), {merges[steps + node - 1], merges[node - 1]});
    }
  }
  return order;
}

// A point is named by minus its number, and a cluster by the step that made it. Points come first.
Dendrogram dendrogram_of(const std::vector<double>& found) {
  const std::size_t steps = found.size() / 3;
  std::vector<int> names(steps + 1);
  std::iota(names.rbegin(), names.rend(), -static_cast<int>(names.size()));
  std::vector<int> merges(2 * steps);
  for (std::size_t step = 0; step < steps; ++step) {
    const int low = std::exchange(names[static_cast<int>(found[step])], static_cast<int>(step + 1));
    const int high = names[static_cast<int>(found[steps + step])];
    const bool swaps = low > 0 && high < low;
    merges[step] = swaps ? high : low;
    merges[steps + step] = swaps ? low : high;
  }
  return {merges, {found.end() - static_cast<Length>(steps), found.end()}, leaf_order(merges)};
}

}  // namespace

Dendrogram agglomerate(const NodePtr& distances, const NodePtr& members, Linkage linkage) {
  const auto count = static_cast<int>(members->length);
  const NodePtr work = copy_of(convert(distances, DType::float64));
  const NodePtr sizes = copy_of(recycle(convert(members, DType::float64), 2 * Length{count}));
  const Storage nearest(count * sizeof(ClusterPair));
  const NodePtr steps = uninitialised(DType::float64, 3 * Length{count - 1});
  const Clustering clustering{linkage,
                              count,
                              static_cast<double*>(force(work)),
                              static_cast<double*>(force(sizes)),
                              static_cast<ClusterPair*>(nearest.data()),
                              static_cast<double*>(force(steps))};
  const InterruptWatch watch;
  for (int first = 0; first < count - 1; first += kStepsAtOnce) {
    record_event(Event::kernel, 0, [&] {
      backend().geometry().agglomerate(clustering, first,
                                       std::min(first + kStepsAtOnce, count - 1));
      backend().wait();
    });
    if (InterruptWatch::is_interrupted()) {
      InterruptWatch::throw_if_interrupted();
    }
  }
  std::vector<double> found(steps->length);
  download(steps, 0, steps->length, found.data());
  return dendrogram_of(found);
}

}  // namespace cuarray
