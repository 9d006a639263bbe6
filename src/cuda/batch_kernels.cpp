#include "cuda/batch_kernels.h"

#include <algorithm>
#include <array>

namespace cuarray::cuda {
namespace {

constexpr int kWarp = 32;
constexpr int kThreadsForSmallTeams = 128;
constexpr int kLargestTeam = 512;
// Several blocks fit on a multiprocessor if each has no more shared memory than this.
constexpr Length kModestSharedBytes = Length{24} << 10;
// Workspaces in the device's memory are for this many teams, or fewer if they are large.
constexpr Length kMaxTeams = Length{1} << 15;
constexpr Length kMaxWorkspaceBytes = Length{1} << 30;
constexpr Length kMinSlicesForOwnKernel = 4096;

int power_of_two_from(Length count, int most) {
  int power = 1;
  while (power < count && power < most) {
    power *= 2;
  }
  return power;
}

std::string constant(const char* name, int value) {
  return std::string("constexpr int ") + name + " = " + std::to_string(value) + ";\n";
}

// The definitions come before the header, which uses them.
std::string source_of(DType type, const std::string& definitions, const char* header, int threads,
                      const std::string& call) {
  return "#include \"batch/numbers.h\"\nnamespace cuarray::batch {\nusing T = " +
         std::string(batch_type_name(type)) + ";\n" + definitions + "}\n#include \"" + header +
         "\"\nnamespace cuarray::batch {\nextern \"C\" __global__ void __launch_bounds__(" +
         std::to_string(threads) + ") entry(Job job, Teams teams) { " + call + "; }\n}\n";
}

const char* register_call(const BatchTask& task) {
  switch (task.op) {
    case BatchOp::Product:
      return "product_in_registers(job)";
    case BatchOp::Cholesky:
      return "cholesky_in_registers(job)";
    case BatchOp::Triangular:
      return "substitute_in_registers<false>(job)";
    case BatchOp::CholeskySolve:
      return "substitute_in_registers<true>(job)";
    case BatchOp::Solve:
      return task.job.inverts ? "invert_in_registers(job)" : "solve_in_registers(job)";
    case BatchOp::Determinant:
      return "factor_in_registers<true>(job)";
    case BatchOp::Lu:
      return task.is_uniform() && task.job.a.rows.common == task.job.a.columns.common
                 ? "factor_in_registers<false>(job)"
                 : nullptr;
    default:
      return nullptr;
  }
}

int register_threads(int order) { return (order > 16 ? 2 : 4) * kWarp; }

std::string register_source(const BatchTask& task, const std::array<int, 3>& sizes, int lanes,
                            int threads, bool uniform, bool packed) {
  const std::string definitions =
      constant("kRows", sizes[0]) + constant("kDepth", sizes[1]) + constant("kColumns", sizes[2]) +
      constant("kLanes", lanes) + constant("kWarps", threads / kWarp) +
      constant("kUniform", static_cast<int>(uniform)) +
      constant("kPacked", static_cast<int>(packed)) + constant("kFormOfA", task.job.a_form) +
      constant("kFormOfB", task.job.b_form);
  return source_of(task.type, definitions, "batch/registers_lu.cuh", threads, register_call(task));
}

std::string team_source(DType type, const char* operation, bool shared, const std::string& sizes) {
  return source_of(type, constant("kInSharedMemory", static_cast<int>(shared)), "batch/teams.cuh",
                   kLargestTeam, sizes + "run_in_teams<Run" + operation + "<T>>(job, teams)");
}

bool is_packed(const batch::Job& job) {
  const std::array tables{job.a, job.b, job.c, job.x, job.y};
  return std::all_of(tables.begin(), tables.end(), [](const batch::Table& table) {
    return table.offsets == nullptr && table.leading.listed == nullptr &&
           table.leading.common == table.rows.common;
  });
}

// As many threads as have work in most steps.
int team_size(const BatchTask& task) {
  const batch::Job& job = task.job;
  const Length rows = std::min(job.a.rows.common, job.largest);
  const Length columns = std::min(job.a.columns.common, job.largest);
  if (task.op == BatchOp::Banded) {
    return power_of_two_from(Length{job.below + 1} * (rows + job.b.columns.common) / 4, kWarp);
  }
  if (task.op == BatchOp::Singular && std::max(rows, columns) <= 8 * std::min(rows, columns)) {
    // A pair of short columns has one thread. Longer ones fill a multiprocessor only if shared.
    const Length sharers = job.largest > kLargestInRegisters ? std::max(rows, columns) / 8 : 1;
    return power_of_two_from(ceil_div(std::min(rows, columns), 2) * sharers, kLargestTeam);
  }
  const Length elements = std::max(rows * (columns + job.b.columns.common),
                                   Length{std::min(job.x.rows.common, job.largest)} *
                                       std::min(job.x.columns.common, job.largest));
  return std::max(power_of_two_from(std::max(rows, columns), kWarp),
                  power_of_two_from(elements / kWarp, kLargestTeam));
}

// Statements that make a launch's sizes constants. A kernel for one order takes a second to
// compile, so smaller batches share the kernel for any order.
std::string fixed_sizes(const BatchTask& task, int team, Length workspace_bytes) {
  const batch::Job& job = task.job;
  if (!task.is_uniform() || job.only_doubtful || job.largest > kLargestInRegisters ||
      job.count < kMinSlicesForOwnKernel) {
    return "";
  }
  std::string statements = "teams.size = " + std::to_string(team) +
                           "; teams.workspace_bytes = " + std::to_string(workspace_bytes) + "; ";
  for (const auto& [name, table] : {std::pair{"job.a", job.a},
                                    {"job.b", job.b},
                                    {"job.x", job.x},
                                    {"job.y", job.y},
                                    {"job.z", job.z}}) {
    statements += std::string(name) + " = sized(" + name + ", " +
                  std::to_string(table.rows.common) + ", " + std::to_string(table.columns.common) +
                  "); ";
  }
  return statements;
}

}  // namespace

std::optional<BatchKernel> register_kernel(const BatchTask& task) {
  const batch::Job& job = task.job;
  const bool uniform = task.is_uniform();
  // Mixed sizes share the kernel for the largest of their class.
  const auto bound = [&](int size) {
    return uniform ? size : power_of_two_from(std::min(size, job.largest), kLargestInRegisters);
  };
  const bool product = task.op == BatchOp::Product;
  const int depth =
      (job.a_form & batch::kTransposed) != 0 ? job.a.rows.common : job.a.columns.common;
  const std::array sizes{bound(product ? job.x.rows.common : job.a.rows.common),
                         product ? bound(depth) : 1, product ? bound(job.x.columns.common) : 1};
  if (register_call(task) == nullptr || job.only_doubtful || job.largest > kLargestInRegisters ||
      *std::min_element(sizes.begin(), sizes.end()) == 0) {
    return std::nullopt;
  }
  const int lanes = power_of_two_from(std::max(sizes[0], sizes[1]), kWarp);
  const int threads = register_threads(job.largest);
  const std::string source =
      register_source(task, sizes, lanes, threads, uniform, uniform && is_packed(job));
  // Padding changes no bit of a real result. Products are quick to compile.
  const bool has_general = uniform && !product && task.op != BatchOp::Lu && !is_complex(task.type);
  return BatchKernel{
      source, has_general ? register_source(task, {lanes, 1, 1}, lanes, threads, false, false) : "",
      ceil_div(job.count * lanes, threads), threads};
}

BatchKernel team_kernel(const BatchTask& task, const char* operation, Length max_shared_bytes) {
  const int size = team_size(task);
  const Length bytes = task.workspace_bytes();
  // A few threads with much shared memory would leave the rest of a multiprocessor idle.
  const bool shared = bytes <= (size < kWarp / 2 ? kModestSharedBytes / 4 : max_shared_bytes);
  const Length side_by_side =
      std::max<Length>(std::min<Length>(kThreadsForSmallTeams / size,
                                        (shared ? kModestSharedBytes : kMaxWorkspaceBytes) /
                                            std::max<Length>(bytes, 1)),
                       1);
  // A team larger than a warp synchronises as a block, and smaller ones fill whole warps.
  const Length in_block = size > kWarp ? 1 : power_of_two_from(side_by_side / 2 + 1, kLargestTeam);
  const Length teams = std::min(
      task.job.count, shared ? Length{scalar::kMaxInt}
                             : std::clamp<Length>(kMaxWorkspaceBytes / bytes, 1, kMaxTeams));
  const Length blocks = ceil_div(teams, in_block);
  const std::string sizes = fixed_sizes(task, size, bytes);
  return {team_source(task.type, operation, shared, sizes),
          sizes.empty() ? "" : team_source(task.type, operation, shared, ""),
          blocks,
          static_cast<int>(in_block * size),
          shared ? in_block * bytes : 0,
          {size, bytes, nullptr},
          shared ? 0 : std::min(blocks * in_block, task.job.count) * bytes};
}

std::vector<Source> general_batch_sources() {
  std::vector<Source> sources;
#define CUARRAY_ROW(name, ...) sources.push_back({team_source(DType::float64, #name, true, "")});
  CUARRAY_BATCH_OPERATIONS(CUARRAY_ROW)
#undef CUARRAY_ROW
  const auto add = [&sources](BatchOp op, int form, bool inverts) {
    BatchTask task{op, DType::float64, {}};
    task.job.a_form = form;
    task.job.inverts = inverts;
    for (int order = 4; order <= kLargestInRegisters; order *= 2) {
      sources.push_back(
          {register_source(task, {order, 1, 1}, order, register_threads(order), false, false)});
    }
  };
  for (const BatchOp op :
       {BatchOp::Cholesky, BatchOp::CholeskySolve, BatchOp::Solve, BatchOp::Determinant}) {
    add(op, 0, false);
  }
  add(BatchOp::Solve, 0, true);
  add(BatchOp::Triangular, batch::kUpper, false);
  return sources;
}

}  // namespace cuarray::cuda
