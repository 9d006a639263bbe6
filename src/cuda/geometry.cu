#include <algorithm>

#include "core/geometry/backend.h"
#include "core/memory/pool.h"
#include "cuda/areas.h"
#include "cuda/clustering.h"
#include "cuda/pieces.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

// A block compares two tiles of points. Each thread has kSpan x kSpan of the pairs in registers.
constexpr int kSide = 16;
constexpr int kSpan = 4;
constexpr int kPairs = kSpan * kSpan;
constexpr int kTile = kSide * kSpan;
constexpr int kThreads = kSide * kSide;
constexpr int kCoordinatesAtOnce = 8;

using Slab = double[kCoordinatesAtOnce][kTile];

__device__ __forceinline__ int row_in_tile(int r) { return threadIdx.x % kSide + r * kSide; }
__device__ __forceinline__ int column_in_tile(int c) { return threadIdx.x / kSide + c * kSide; }

__device__ __forceinline__ void load(Slab& slab, const Points& points, Length first,
                                     Length first_coordinate) {
  const Length point = first + threadIdx.x % kTile;
#pragma unroll
  for (int step = 0; step < kCoordinatesAtOnce; step += kThreads / kTile) {
    const int k = step + threadIdx.x / kTile;
    const bool inside = point < points.count && first_coordinate + k < points.coordinates;
    slab[k][threadIdx.x % kTile] =
        inside ? points.data[point + (first_coordinate + k) * points.count] : 0;
  }
}

// The states are a flat array: nvcc 13.0 runs member initialisers in only the first row of a
// two-dimensional one, and zeroes the rest.
template <class State>
__device__ __forceinline__ void compare_tiles(State (&states)[kPairs], const Points& rows,
                                              Length first_row, const Points& columns,
                                              Length first_column, double power) {
  __shared__ Slab row_slab;
  __shared__ Slab column_slab;
  for (Length done = 0; done < rows.coordinates; done += kCoordinatesAtOnce) {
    load(row_slab, rows, first_row, done);
    load(column_slab, columns, first_column, done);
    __syncthreads();
    const int count = min(rows.coordinates - done, Length{kCoordinatesAtOnce});
#pragma unroll 1
    for (int k = 0; k < count; ++k) {
#pragma unroll
      for (int c = 0; c < kSpan; ++c) {
#pragma unroll
        for (int r = 0; r < kSpan; ++r) {
          states[r * kSpan + c].add(row_slab[k][row_in_tile(r)], column_slab[k][column_in_tile(c)],
                                    power);
        }
      }
    }
    __syncthreads();
  }
}

// A run of the coordinates, where all of them would make a launch too long.
struct Stretch {
  Length first;
  Length count;
  bool finishes;
  // The states between two stretches.
  void* saved;

  [[nodiscard]] __device__ Points of(const Points& points) const {
    return {points.data + first * points.count, points.count, count};
  }
};

// Whether the states are finished; if not they are left in memory. Without `InStretches` a kernel
// needs a quarter fewer registers.
template <bool InStretches, class State>
__device__ __forceinline__ bool compare_stretch(State (&states)[kPairs], const Stretch& stretch,
                                                const Points& rows, Length first_row,
                                                const Points& columns, Length first_column,
                                                double power) {
  if constexpr (InStretches) {
    const Length block = blockIdx.x + blockIdx.y * gridDim.x;
    State* saved = static_cast<State*>(stretch.saved) + (block * kThreads + threadIdx.x) * kPairs;
    if (stretch.first > 0) {
#pragma unroll
      for (int pair = 0; pair < kPairs; ++pair) {
        states[pair] = saved[pair];
      }
    }
    compare_tiles(states, stretch.of(rows), first_row, stretch.of(columns), first_column, power);
    if (!stretch.finishes) {
#pragma unroll
      for (int pair = 0; pair < kPairs; ++pair) {
        saved[pair] = states[pair];
      }
    }
    return stretch.finishes;
  } else {
    compare_tiles(states, rows, first_row, columns, first_column, power);
    return true;
  }
}

template <class State, bool InStretches>
__global__ void __launch_bounds__(kThreads)
    fill_triangle(const Points points, Length first_tile, const Stretch stretch,
                  const metric::MetricContext context, double* out) {
  // The triangle is folded: its k-th columns from the left and the right have tiles + 1 together.
  const Length tiles = (points.count + kTile - 1) / kTile;
  const Length fold = (first_tile + blockIdx.x) / (tiles + 1);
  const Length place = (first_tile + blockIdx.x) % (tiles + 1);
  const bool is_left = fold + place < tiles;
  const Length first_row = (is_left ? fold + place : place - 1) * kTile;
  const Length first_column = (is_left ? fold : tiles - 1 - fold) * kTile;
  State states[kPairs];
  if (!compare_stretch<InStretches>(states, stretch, points, first_row, points, first_column,
                                    context.power)) {
    return;
  }
  // Not unrolled, which would repeat the long code of a root or a power.
  State finished[kPairs];
  memcpy(finished, states, sizeof(finished));
#pragma unroll 1
  for (int pair = 0; pair < kPairs; ++pair) {
    const Length row = first_row + row_in_tile(pair / kSpan);
    const Length column = first_column + column_in_tile(pair % kSpan);
    if (column < row && row < points.count) {
      out[triangle_offset(row, column, points.count)] = finished[pair].result(context);
    }
  }
}

// The first kTile threads of a block each keep the heap of one query. A launch takes the tiles of
// queries from `first_tile`, and `count` candidates of each part after the `skipped` ones. Those
// are a single tile if the coordinates come `InStretches`.
template <bool InStretches>
__global__ void __launch_bounds__(kThreads, 3)
    search_parts(const NeighbourSearch search, Length first_tile, Length skipped, Length count,
                 const Stretch stretch) {
  __shared__ double squares[kTile][kTile];
  __shared__ double bounds[kTile];
  const Length first_query = (first_tile + blockIdx.x) * kTile;
  const bool keeper = threadIdx.x < kTile && first_query + threadIdx.x < search.queries.count;
  const NeighbourHeap heap = search.heap(keeper ? first_query + threadIdx.x : 0, blockIdx.y);
  if (keeper && skipped == 0) {
    heap.clear();
  }
  if (threadIdx.x < kTile) {
    bounds[threadIdx.x] = keeper ? heap.bound() : -1;
  }
  __syncthreads();
  const Length start = search.part_start(blockIdx.y) + skipped;
  const Length end = min(search.part_start(blockIdx.y + 1), start + count);
  for (Length first = start; first < end; first += kTile) {
    metric::FiniteEuclidean states[kPairs];
    if (!compare_stretch<InStretches>(states, stretch, search.queries, first_query,
                                      search.candidates, first, 2)) {
      return;
    }
    bool promising = false;
#pragma unroll
    for (int c = 0; c < kSpan; ++c) {
#pragma unroll
      for (int r = 0; r < kSpan; ++r) {
        squares[column_in_tile(c)][row_in_tile(r)] = states[r * kSpan + c].total;
        promising = promising || states[r * kSpan + c].total <= bounds[row_in_tile(r)];
      }
    }
    if (__syncthreads_or(promising) != 0 && keeper) {
      double bound = bounds[threadIdx.x];
      for (int k = 0; k < min(end - first, Length{kTile}); ++k) {
        if (squares[k][threadIdx.x] <= bound) {
          heap.offer(squares[k][threadIdx.x], first + k);
          bound = heap.bound();
        }
      }
      bounds[threadIdx.x] = bound;
    }
    __syncthreads();
  }
}

__global__ void finish_searches(const NeighbourSearch search) {
  const Length query = Length{blockIdx.x} * kTile + threadIdx.x;
  if (query < search.queries.count) {
    search.finish(query);
  }
}

Length tiles_of(Length points) { return ceil_div(points, kTile); }

// For one coordinate of a pair of tiles.
double operations_in_tile(Metric metric) {
  const bool is_long = metric == Metric::minkowski || metric == Metric::canberra;
  return kTile * kTile * (is_long ? 100.0 : 4.0);
}

// Cuts work of so many `units`, each of so many `blocks`, into launches. Each of those fills the
// card, so with many coordinates it takes only a stretch of them.
template <class State>
class Launches {
 public:
  Launches(Length coordinates, Metric metric, Length blocks, const Device& device)
      : device_(device),
        coordinates_(coordinates),
        units_(ceil_div(Length{4} * device.multiprocessors, blocks)),
        for_coordinate_(operations_in_tile(metric) * static_cast<double>(blocks)),
        run_(static_cast<Length>(device.operations_in_launch() / for_coordinate_) / units_),
        saved_(has_stretches() ? units_ * blocks * kThreads * kPairs * sizeof(State) : 0) {}

  [[nodiscard]] bool has_stretches() const { return coordinates_ > run_; }
  [[nodiscard]] double operations(Length units) const {
    return for_coordinate_ * static_cast<double>(coordinates_) * static_cast<double>(units);
  }

  // Calls launch(first, count) on runs of the units.
  template <class Launch>
  void for_units(Length units, Launch launch) const {
    if (!has_stretches()) {
      in_pieces(units, operations(units), true, device_, launch);
      return;
    }
    interruptibly(true, [&] {
      for (Length first = 0; first < units; first += units_) {
        launch(first, std::min(units_, units - first));
      }
    });
  }

  template <class Launch>
  void for_stretches(Launch launch) const {
    for (Length done = 0; done < coordinates_; done += run_) {
      launch(Stretch{done, std::min(run_, coordinates_ - done), done + run_ >= coordinates_,
                     saved_.data()});
      check(cudaGetLastError(), "computing distances");
      if (has_stretches()) {
        heed_interrupt(device_);
      }
    }
  }

 private:
  const Device& device_;
  Length coordinates_;
  Length units_;
  double for_coordinate_;
  Length run_;
  Storage saved_;
};

class CudaGeometry final : public GeometryBackend {
 public:
  void distances(const Points& points, Metric metric, double power, double* out) override {
    const Device& device = running_device();
    const metric::MetricContext context{points.coordinates, power, scalar::na<double>()};
    const Length tiles = tiles_of(points.count);
    metric::with_metric_state(metric, [&](auto state) {
      using State = decltype(state);
      const Launches<State> launches(points.coordinates, metric, 1, device);
      const auto fill =
          launches.has_stretches() ? fill_triangle<State, true> : fill_triangle<State, false>;
      launches.for_units(tiles * (tiles + 1) / 2, [&](Length first_tile, Length count) {
        launches.for_stretches([&](const Stretch& stretch) {
          fill<<<static_cast<unsigned>(count), kThreads, 0, device.stream>>>(points, first_tile,
                                                                             stretch, context, out);
        });
      });
    });
  }

  void search(const NeighbourSearch& search) override {
    const Device& device = running_device();
    const Length tiles = tiles_of(search.queries.count);
    const Length rounds = tiles_of(ceil_div(search.candidates.count, search.parts));
    const Launches<metric::FiniteEuclidean> launches(search.queries.coordinates, Metric::euclidean,
                                                     search.parts, device);
    launches.for_units(tiles, [&](Length first_tile, Length count) {
      const dim3 grid(static_cast<unsigned>(count), static_cast<unsigned>(search.parts));
      if (launches.has_stretches()) {
        for (Length round = 0; round < rounds; ++round) {
          launches.for_stretches([&](const Stretch& stretch) {
            search_parts<true><<<grid, kThreads, 0, device.stream>>>(search, first_tile,
                                                                     round * kTile, kTile, stretch);
          });
        }
        return;
      }
      in_pieces(rounds, launches.operations(count * rounds), true, device,
                [&](Length done, Length more) {
                  search_parts<false><<<grid, kThreads, 0, device.stream>>>(
                      search, first_tile, done * kTile, more * kTile, {});
                  check(cudaGetLastError(), "searching for neighbours");
                });
    });
    finish_searches<<<static_cast<unsigned>(tiles), kTile, 0, device.stream>>>(search);
    check(cudaGetLastError(), "searching for neighbours");
  }

  void agglomerate(const Clustering& clustering, int first, int end) override {
    cuda::agglomerate(clustering, first, end, running_device());
  }
};

}  // namespace

GeometryBackend& geometry() {
  static CudaGeometry routines;
  return routines;
}

}  // namespace cuarray::cuda
