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

// Some of the pairs of tiles, in some of their coordinates.
struct TrianglePiece {
  Length first_tile;
  bool resumes;
  bool finishes;
  // The states between two runs of coordinates.
  void* saved;
};

template <class State>
__global__ void __launch_bounds__(kThreads)
    fill_triangle(const Points points, const TrianglePiece piece,
                  const metric::MetricContext context, double* out) {
  const Length tiles = (points.count + kTile - 1) / kTile;
  const Length first_row = (piece.first_tile + blockIdx.x) % tiles * kTile;
  const Length first_column = (piece.first_tile + blockIdx.x) / tiles * kTile;
  if (first_row < first_column) {
    return;
  }
  State states[kPairs];
  State* saved = static_cast<State*>(piece.saved) + (blockIdx.x * kThreads + threadIdx.x) * kPairs;
  if (piece.resumes) {
#pragma unroll
    for (int pair = 0; pair < kPairs; ++pair) {
      states[pair] = saved[pair];
    }
  }
  compare_tiles(states, points, first_row, points, first_column, context.power);
  if (!piece.finishes) {
#pragma unroll
    for (int pair = 0; pair < kPairs; ++pair) {
      saved[pair] = states[pair];
    }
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
// queries from `first_tile`, and `count` candidates of each part after the `skipped` ones.
__global__ void __launch_bounds__(kThreads, 3)
    search_parts(const NeighbourSearch search, Length first_tile, Length skipped, Length count) {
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
    compare_tiles(states, search.queries, first_query, search.candidates, first, 2);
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

template <class State>
void fill_in_pieces(const Points& points, Metric metric, double power, double* out,
                    const Device& device) {
  const metric::MetricContext context{points.coordinates, power, scalar::na<double>()};
  const Length tiles = tiles_of(points.count) * tiles_of(points.count);
  // A launch has at least this many blocks, which many coordinates would make too long.
  const Length fewest = Length{4} * device.multiprocessors;
  const double for_each_block = device.operations_in_launch() / static_cast<double>(fewest);
  const auto run = static_cast<Length>(for_each_block / operations_in_tile(metric));
  const bool saves = points.coordinates > run;
  const Storage saved(saves ? (fewest + 1) * kThreads * kPairs * sizeof(State) : 0);
  const auto launch = [&](Length first_tile, Length count) {
    for (Length done = 0; done < points.coordinates; done += run) {
      if (done > 0) {
        heed_interrupt(device);
      }
      const Points some{points.data + done * points.count, points.count,
                        std::min(run, points.coordinates - done)};
      const TrianglePiece piece{first_tile, done > 0, done + run >= points.coordinates,
                                saved.data()};
      fill_triangle<State>
          <<<static_cast<unsigned>(count), kThreads, 0, device.stream>>>(some, piece, context, out);
      check(cudaGetLastError(), "computing distances");
    }
  };
  const double each =
      saves ? for_each_block : operations_in_tile(metric) * static_cast<double>(points.coordinates);
  interruptibly(saves,
                [&] { in_pieces(tiles, each * static_cast<double>(tiles), true, device, launch); });
}

class CudaGeometry final : public GeometryBackend {
 public:
  void distances(const Points& points, Metric metric, double power, double* out) override {
    metric::with_metric_state(metric, [&](auto state) {
      fill_in_pieces<decltype(state)>(points, metric, power, out, running_device());
    });
  }

  void search(const NeighbourSearch& search) override {
    const Device& device = running_device();
    const Length tiles = tiles_of(search.queries.count);
    const Length rounds = tiles_of(ceil_div(search.candidates.count, search.parts));
    const double in_round = operations_in_tile(Metric::euclidean) *
                            static_cast<double>(search.parts * search.queries.coordinates);
    const auto search_tiles = [&](Length first_tile, Length count) {
      const dim3 grid(static_cast<unsigned>(count), static_cast<unsigned>(search.parts));
      const double operations = in_round * static_cast<double>(count * rounds);
      in_pieces(rounds, operations, true, device, [&](Length done, Length more) {
        search_parts<<<grid, kThreads, 0, device.stream>>>(search, first_tile, done * kTile,
                                                           more * kTile);
        check(cudaGetLastError(), "searching for neighbours");
      });
    };
    in_pieces(tiles, in_round * static_cast<double>(tiles), true, device, search_tiles);
    finish_searches<<<static_cast<unsigned>(tiles), kTile, 0, device.stream>>>(search);
    check(cudaGetLastError(), "searching for neighbours");
  }

  void agglomerate(const Clustering& clustering, int first, int end) override {
    cuda::agglomerate(clustering, first, end, running_device());
  }
};

}  // namespace

GeometryBackend& geometry(const Device& /*device*/) {
  static CudaGeometry routines;
  return routines;
}

}  // namespace cuarray::cuda
