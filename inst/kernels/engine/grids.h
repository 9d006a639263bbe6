// How a generated kernel's work is spread over threads: shared by the launcher and the kernels.
#ifndef CUARRAY_KERNELS_ENGINE_GRIDS_H
#define CUARRAY_KERNELS_ENGINE_GRIDS_H

namespace cuarray::grid {

constexpr int kBlockThreads = 256;
constexpr int kWarpThreads = 32;
// A tiled kernel gives each block a square of this order, each thread kTileSpan of its columns.
constexpr int kTileOrder = 32;
constexpr int kTileSpan = kTileOrder * kTileOrder / kBlockThreads;

// Elements first, ..., first + count - 1 are computed. `rows` is the height of a tiled result.
struct Elements {
  void* out;
  long long first;
  long long count;
  long long rows;
  // Long work is launched some blocks at a time.
  unsigned first_block;
};

// An [inner, length, outputs / inner] array is reduced over its middle dimension. `lanes`
// neighbouring threads share each of the `parts` pieces of an output.
struct Fold {
  void* out;
  void* partial_states;
  long long inner;
  long long length;
  long long outputs;
  long long elements_per_output;
  int parts;
  int lanes;
  int skip_missing;
  // The row in the table of reducers, which only the interpreter reads.
  int reducer;
  unsigned first_block;
};

}  // namespace cuarray::grid

#endif
