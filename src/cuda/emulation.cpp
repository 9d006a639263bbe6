// cuBLAS 13.1 emulates gemm, but not syrk, symm or trmm. So a cross-product goes through gemm, tile
// by tile.
// In its dynamic mode it keeps as many bits as the data needs to be at least as accurate as native
// doubles, and uses those where that would be too many.
#include "cuda/emulation.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/base/error.h"
#include "core/memory/pool.h"
#include "core/runtime/runtime.h"
#include "cuda/blas.h"
#include "cuda/libraries.h"

namespace cuarray::cuda {

bool is_emulated(const MatrixProduct& product, const Device& device) {
  // A thinner product waits on memory, or on the launches that emulation takes.
  constexpr Length kThinnest = 64;
  const Length thinnest = std::min({product.rows, product.columns, product.depth});
  return device.emulates && !is_single(product.type) &&
         thinnest >= (settings().emulation == When::always ? 2 : kThinnest);
}

#if CUBLAS_VERSION >= 130100
namespace {

// A number becomes up to this many bytes.
constexpr int kMostSlices = 10;

cublasHandle_t emulating_handle(const Device& device) {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) {
    cublasHandle_t fresh = nullptr;
    check(cublasCreate(&fresh));
    check(cublasSetStream(fresh, device.stream));
    check(cublasSetMathMode(fresh, CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH));
    check(cublasSetFixedPointEmulationMantissaControl(fresh,
                                                      CUDA_EMULATION_MANTISSA_CONTROL_DYNAMIC));
    check(cublasSetFixedPointEmulationMaxMantissaBitCount(fresh, 8 * kMostSlices - 1));
    check(cublasSetEmulationStrategy(fresh, settings().emulation == When::always
                                                ? CUBLAS_EMULATION_STRATEGY_EAGER
                                                : CUBLAS_EMULATION_STRATEGY_PERFORMANT));
    handle = fresh;
  }
  return handle;
}

// The bound in cuBLAS's manual, for a depth of at most 8,192: the slices of both factors, and a sum
// for each slice of the result, with a quarter and 128 MiB to spare.
std::size_t workspace_bytes(const MatrixProduct& product, Tile tile) {
  const auto padded = [](Length extent, Length most, Length unit) {
    return ceil_div(std::min(extent, most), unit) * unit;
  };
  const Length rows = padded(product.rows, tile.side, 1024);
  const Length columns = padded(product.columns, tile.side, 1024);
  const Length parts = is_complex(product.type) ? 2 : 1;
  const Length factors = (rows + columns) * (padded(product.depth, tile.depth, 128) + 1) * parts;
  const Length sums = 4 * rows * columns * parts * parts;
  return (factors + sums) * kMostSlices * 5 / 4 + (Length{128} << 20);
}

}  // namespace

bool can_emulate(int capability) {
  int major = 0;
  int minor = 0;
  check(cublasGetProperty(MAJOR_VERSION, &major));
  check(cublasGetProperty(MINOR_VERSION, &minor));
  return capability >= 80 && std::pair(major, minor) >= std::pair(13, 1);
}

bool multiply_if_emulated(const MatrixProduct& product, const Device& device) {
  constexpr std::array<Tile, 4> kTiles{{{4096, 8192}, {2048, 8192}, {1024, 8192}, {1024, 2048}}};
  if (!is_emulated(product, device)) {
    return false;
  }
  for (const Tile& tile : kTiles) {
    const std::size_t bytes = workspace_bytes(product, tile);
    std::optional<Storage> workspace;
    try {
      if (bytes <= memory_capacity() / 4) {
        workspace.emplace(bytes);
      }
    } catch (const Error& error) {
      if (error.fault() != Fault::memory) {
        throw;
      }
    }
    if (workspace) {
      cublasHandle_t handle = emulating_handle(device);
      check(cublasSetWorkspace(handle, workspace->data(), bytes));
      multiply_in_tiles(product, tile, handle);
      return true;
    }
  }
  return false;
}
#else
bool can_emulate(int /*capability*/) { return false; }

bool multiply_if_emulated(const MatrixProduct& /*product*/, const Device& /*device*/) {
  return false;
}
#endif

}  // namespace cuarray::cuda
