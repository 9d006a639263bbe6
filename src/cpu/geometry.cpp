#include <algorithm>
#include <array>

#include "core/geometry/backend.h"
#include "core/runtime/interrupts.h"
#include "core/runtime/runtime.h"
#include "cpu/areas.h"

namespace cuarray::cpu {
namespace {

constexpr Length kRun = 256;

// Gives `take` the state for one point against each of many in a range.
template <class State, class Take>
void compare(const Points& one, Length point, const Points& many, Length first, Length end,
             double power, Take take) {
  for (; first < end && !InterruptWatch::is_interrupted(); first += kRun) {
    const Length count = std::min(kRun, end - first);
    std::array<State, kRun> states;
    for (Length coordinate = 0; coordinate < many.coordinates; ++coordinate) {
      const double own = one.data[point + coordinate * one.count];
      const double* others = many.data + first + coordinate * many.count;
#pragma omp simd
      for (Length k = 0; k < count; ++k) {
        states[k].add(others[k], own, power);
      }
    }
    for (Length k = 0; k < count; ++k) {
      take(first + k, states[k]);
    }
  }
}

template <class State>
void fill_triangle(const Points& points, double power, double* out) {
  const metric::MetricContext context{points.coordinates, power, scalar::na<double>()};
#pragma omp parallel for schedule(dynamic, 8) num_threads(thread_count()) if (points.count > kRun)
  for (Length column = 0; column < points.count; ++column) {
    compare<State>(points, column, points, column + 1, points.count, power,
                   [&](Length row, const State& state) {
                     out[triangle_offset(row, column, points.count)] = state.result(context);
                   });
  }
}

void search_part(const NeighbourSearch& search, Length query, Length part) {
  const NeighbourHeap heap = search.heap(query, part);
  heap.clear();
  double bound = heap.bound();
  compare<metric::FiniteEuclidean>(search.queries, query, search.candidates,
                                   search.part_start(part), search.part_start(part + 1), 2,
                                   [&](Length candidate, const metric::FiniteEuclidean& state) {
                                     if (state.total <= bound) {
                                       heap.offer(state.total, candidate);
                                       bound = heap.bound();
                                     }
                                   });
}

void search_all(const NeighbourSearch& search) {
  const Length queries = search.queries.count;
#pragma omp parallel num_threads(thread_count()) if (queries * search.parts > kRun)
  {
#pragma omp for
    for (Length task = 0; task < queries * search.parts; ++task) {
      search_part(search, task % queries, task / queries);
    }
#pragma omp for
    for (Length query = 0; query < queries; ++query) {
      search.finish(query);
    }
  }
}

ClusterPair nearest_later(const Clustering& all, int k) {
  const double* row = all.row(k);
  const double* least = std::min_element(row + k + 1, row + all.count);
  return k + 1 < all.count ? ClusterPair{}.or_nearer({*least, k, static_cast<int>(least - row)})
                           : ClusterPair{};
}

ClusterPair join(const Clustering& all, int step, const ClusterPair& joined) {
  ClusterPair best;
  ClusterPair with_union;
  for (int k = 0; k < all.count; ++k) {
    const Clustering::Outcome outcome = all.update(step, joined, k);
    with_union = with_union.or_nearer(outcome.with_union);
    best = best.or_nearer(outcome.is_stale ? all.nearest[k] = nearest_later(all, k) : outcome.own);
  }
  all.nearest[joined.low] = with_union;
  return best.or_nearer(with_union);
}

class CpuGeometry final : public GeometryBackend {
 public:
  void distances(const Points& points, Metric metric, double power, double* out) override {
    interruptibly(points.count > kRun, [&] {
      metric::with_metric_state(
          metric, [&](auto state) { fill_triangle<decltype(state)>(points, power, out); });
    });
  }

  void search(const NeighbourSearch& search) override {
    interruptibly(search.candidates.count > kRun, [&] { search_all(search); });
  }

  void agglomerate(const Clustering& all, int first, int end) override {
    ClusterPair best;
    for (int k = 0; k < all.count; ++k) {
      best = best.or_nearer(first == 0 ? all.nearest[k] = nearest_later(all, k) : all.nearest[k]);
    }
    for (int step = first; step < end; ++step) {
      all.note(step, best);
      best = join(all, step, best);
    }
  }
};

}  // namespace

GeometryBackend& geometry() {
  static CpuGeometry routines;
  return routines;
}

}  // namespace cuarray::cpu
