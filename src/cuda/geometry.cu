#include "core/geometry/backend.h"
#include "cuda/areas.h"
#include "cuda/clustering.h"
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

template <class State>
__global__ void __launch_bounds__(kThreads)
    fill_triangle(const Points points, const metric::MetricContext context, double* out) {
  const Length first_row = Length{blockIdx.x} * kTile;
  const Length first_column = Length{blockIdx.y} * kTile;
  if (first_row < first_column) {
    return;
  }
  State states[kPairs];
  compare_tiles(states, points, first_row, points, first_column, context.power);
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

// The first kTile threads of a block each keep the heap of one query.
__global__ void __launch_bounds__(kThreads, 3) search_parts(const NeighbourSearch search) {
  __shared__ double squares[kTile][kTile];
  __shared__ double bounds[kTile];
  const Length first_query = Length{blockIdx.x} * kTile;
  const bool keeper = threadIdx.x < kTile && first_query + threadIdx.x < search.queries.count;
  const NeighbourHeap heap = search.heap(keeper ? first_query + threadIdx.x : 0, blockIdx.y);
  if (keeper) {
    heap.clear();
  }
  if (threadIdx.x < kTile) {
    bounds[threadIdx.x] = keeper ? heap.bound() : -1;
  }
  __syncthreads();
  const Length end = search.part_start(blockIdx.y + 1);
  for (Length first = search.part_start(blockIdx.y); first < end; first += kTile) {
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

unsigned tiles_of(const Points& points) {
  return static_cast<unsigned>(ceil_div(points.count, kTile));
}

class CudaGeometry final : public GeometryBackend {
 public:
  explicit CudaGeometry(cudaStream_t stream) : stream_(stream) {}

  void distances(const Points& points, Metric metric, double power, double* out) override {
    const metric::MetricContext context{points.coordinates, power, scalar::na<double>()};
    const dim3 grid(tiles_of(points), tiles_of(points));
    metric::with_metric_state(metric, [&](auto state) {
      fill_triangle<decltype(state)><<<grid, kThreads, 0, stream_>>>(points, context, out);
    });
    check(cudaGetLastError(), "computing distances");
  }

  void search(const NeighbourSearch& search) override {
    const dim3 grid(tiles_of(search.queries), static_cast<unsigned>(search.parts));
    search_parts<<<grid, kThreads, 0, stream_>>>(search);
    finish_searches<<<grid.x, kTile, 0, stream_>>>(search);
    check(cudaGetLastError(), "searching for neighbours");
  }

  void agglomerate(const Clustering& clustering, int first, int end) override {
    cuda::agglomerate(clustering, first, end, running_device());
  }

 private:
  cudaStream_t stream_;
};

}  // namespace

GeometryBackend& geometry(const Device& device) {
  static CudaGeometry routines(device.stream);
  return routines;
}

}  // namespace cuarray::cuda
