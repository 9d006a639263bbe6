// Launches the passes. Those for doubles are compiled at installation, and others at first use.
#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>

#include "core/batch/backend.h"
#include "core/sparse/backend.h"
#include "cuda/areas.h"
#include "cuda/backend.h"
#include "cuda/compiler.h"
#include "cuda/loaded_code.h"
#include "cuda/sparse_kernels.h"
#include "cuda/sparse_library.h"
#include "cuda/status.h"
#include "engine/grids.h"

namespace cuarray::cuda {
namespace {

using grid::kBlockThreads;

// With more vectors than this, a thread for each element of a product fills the card by itself.
constexpr Length kMaxLibraryVectors = 4096;

struct PassInfo {
  const char* name;
  sparse::Form form;
  bool finishes;
};

#define CUARRAY_ROW(name) \
  PassInfo{#name, sparse::name<double>::kForm, sparse::name<double>::kFinishes},
constexpr std::array kPasses{CUARRAY_SPARSE_PASSES(CUARRAY_ROW)};
#undef CUARRAY_ROW
// The kernel that goes before a product with long rows is numbered after the passes.
constexpr std::size_t kSumSegments = kPasses.size();

std::string entry_name(std::size_t kernel) { return "entry" + std::to_string(kernel); }

// The source of kernels `first` to `last`.
Source source_of(std::size_t first, std::size_t last, DType type) {
  std::string source = "#include \"sparse/grids.cuh\"\nnamespace cuarray::sparse {\nusing T = " +
                       std::string(batch_type_name(type)) + ";\n";
  for (std::size_t kernel = first; kernel <= last; ++kernel) {
    const std::string pass = kernel == kSumSegments ? "Multiply" : kPasses.at(kernel).name;
    source += "extern \"C\" __global__ void __launch_bounds__(kBlockThreads, kResidentBlocks<" +
              pass + "<T>>) " + entry_name(kernel);
    source += "(const __grid_constant__ Job job, double* of_blocks) { await_predecessor(); ";
    source += kernel == kSumSegments ? "sum_segments<T>(job); }\n"
                                     : "run_pass<" + pass + ", T>(job, of_blocks); }\n";
  }
  return {source + "}\n"};
}

struct Loaded {
  Loaded(std::size_t number, DType type, const Device& device)
      : code(source_of(number, number, type), device) {}

  LoadedCode code;
  cudaKernel_t entry = nullptr;
  Length wave = 0;
};

// The passes of one solver start with the same word.
std::string_view solver_of(std::size_t number) {
  const std::string_view name = number == kSumSegments ? "Segments" : kPasses.at(number).name;
  return name.substr(0, name.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 1));
}

class CudaSparse final : public SparseBackend {
 public:
  explicit CudaSparse(const Device& device) : device_(device) {}

  void run(SparsePass pass, DType type, const sparse::Job& job) override {
    const auto number = static_cast<std::size_t>(pass);
    const bool by_rows = kPasses.at(number).form == sparse::Form::product && job.a.rows > 0;
    if (by_rows && job.a.segments != nullptr) {
      start(loaded(kSumSegments, type),
            ceil_div(job.a.entries / sparse::kSegment * grid::kWarpThreads, kBlockThreads), job);
    }
    const Loaded& kernel = loaded(number, type);
    const Length blocks = ceil_div(job.count * (by_rows ? job.a.lanes : 1), kBlockThreads);
    // Each block leaves sums for the last one to add, so those passes take one wave of blocks.
    const Length most = kPasses.at(number).finishes ? kernel.wave : scalar::kMaxInt;
    start(kernel, std::min(blocks, most), job);
  }

  bool multiply_many(const CsrMatrix& a, const void* in, Length vectors, void* out) override {
    if (vectors > kMaxLibraryVectors || std::max(a.csr.rows, a.width) * vectors > scalar::kMaxInt) {
      return false;
    }
    cusparse_times_dense(a, in, vectors, out, device_);
    return true;
  }
  SparseMatrix multiply(const CsrMatrix& a, const CsrMatrix& b) override {
    return cusparse_times_sparse(a, b, device_);
  }
  std::unique_ptr<TriangularSolver> triangular_solver(const SparseTriangle& a,
                                                      Length sides) override {
    return cusparse_triangular_solver(a, sides, device_);
  }

 private:
  Loaded& known(std::size_t number, DType type) {
    return known_.try_emplace({number, type}, number, type, device_).first->second;
  }

  const Loaded& loaded(std::size_t number, DType type) {
    Loaded& kernel = known(number, type);
    if (kernel.wave == 0) {
      for (std::size_t other = 0; other < kPasses.size(); ++other) {
        if (solver_of(other) == solver_of(number)) {
          known(other, type).code.start();
        }
      }
      kernel.entry = kernel.code.kernel(entry_name(number));
      kernel.wave = resident_blocks(kernel.entry, device_);
    }
    return kernel;
  }

  void start(const Loaded& kernel, Length blocks, sparse::Job job) {
    std::array<void*, 2> parameters{&job, static_cast<void*>(&device_.partial_states)};
    // See await_predecessor() in sparse/grids.cuh.
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t grid{
        dim3(static_cast<unsigned>(blocks)), dim3(kBlockThreads), 0, device_.stream, &early,
        device_.capability >= 90 ? 1U : 0U};
    check(cudaLaunchKernelExC(&grid, kernel.entry, parameters.data()), "launching a kernel");
  }

  Device device_;
  std::map<std::pair<std::size_t, DType>, Loaded> known_;
};

}  // namespace

SparseBackend& sparse_algebra(const Device& device) {
  static auto& routines = *new CudaSparse(device);
  return routines;
}

void compile_sparse_passes(DType type, int capability) {
  Compilation(source_of(0, kSumSegments, type), capability).code();
}

std::vector<Source> sparse_sources() {
  std::vector<Source> sources;
  for (std::size_t number = 0; number <= kSumSegments; ++number) {
    sources.push_back(source_of(number, number, DType::float64));
  }
  return sources;
}

}  // namespace cuarray::cuda
