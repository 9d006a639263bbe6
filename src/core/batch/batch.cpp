#include "core/batch/batch.h"

#include <algorithm>
#include <string>

#include "core/base/error.h"
#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "core/runtime/counters.h"
#include "core/runtime/runtime.h"

namespace cuarray {
namespace {

#define CUARRAY_ROW(name, ...) #name,
constexpr std::array kNames{CUARRAY_BATCH_OPERATIONS(CUARRAY_ROW)};
#undef CUARRAY_ROW

std::array<DType, 3> result_types(BatchOp op, DType own) {
  const DType real = real_type(own);
  const DType wide = DType::float64;
  const DType integer = DType::integer;
#define CUARRAY_ROW(name, x, y, z) std::array{x, y, z},
  return std::array{CUARRAY_BATCH_OPERATIONS(CUARRAY_ROW)}.at(static_cast<std::size_t>(op));
#undef CUARRAY_ROW
}

DType common_type(const std::array<BatchOperand, 3>& operands) {
  DType type = DType::logical;
  for (const BatchOperand& operand : operands) {
    type = operand.used ? promote(type, operand.values->type) : type;
  }
  return floating_type(type);
}

// The nodes are replaced by those that the table points into, which keeps them alive.
template <class T>
const T* listed(NodePtr& node, DType type) {
  return node ? static_cast<const T*>(force(node = convert(node, type))) : nullptr;
}

batch::Table table_of(BatchOperand& slices, DType type) {
  if (!slices.used) {
    return {};
  }
  slices.values = slices.values ? convert(slices.values, type) : uninitialised(type, slices.length);
  const auto field = [](BatchSizes& sizes) {
    return batch::Field{listed<int>(sizes.listed, DType::integer), sizes.most};
  };
  return {static_cast<char*>(force(slices.values)) + slices.first * element_bytes(type),
          listed<double>(slices.offsets, DType::float64),
          slices.stride,
          field(slices.rows),
          field(slices.columns),
          field(slices.leading)};
}

void set_extents(batch::Job& job, const BatchOperand& a, const BatchOperand& b) {
  const BatchOperand& other = job.b_has_extent ? b : a;
  job.smallest = std::max({a.rows.least, a.columns.least, other.rows.least, other.columns.least});
  job.largest = std::max({a.rows.most, a.columns.most, other.rows.most, other.columns.most});
}

void (*batch_observer)(const BatchTask& task) = nullptr;

void start(const BatchTask& task, std::size_t bytes) {
  if (batch_observer != nullptr) {
    batch_observer(task);
  }
  record_event(Event::kernel, bytes, [&] { backend().batches().run(task); });
}

// The statuses are in scratch memory if they fit, so that a solve needs room only for its result.
std::vector<batch::Status> run_with_status(BatchTask task, std::size_t bytes) {
  const auto count = static_cast<std::size_t>(task.job.count);
  const StoragePtr room =
      count > Backend::kScratchBytes ? std::make_shared<Storage>(count) : nullptr;
  task.job.status = static_cast<batch::Status*>(room ? room->data() : backend().scratch());
  auto* alarms = task.job.alarms = static_cast<batch::StatusFlags*>(backend().mailbox());
  *alarms = {};
  start(task, bytes);
  backend().wait();
  if (alarms->doubt != 0) {
    task.job.only_doubtful = true;
    start(task, 0);
    backend().wait();
  }
  std::vector<batch::Status> statuses(alarms->failure != 0 ? count : 0);
  if (!statuses.empty()) {
    record_event(Event::labels, count,
                 [&] { backend().download(statuses.data(), task.job.status, count); });
  }
  return statuses;
}

}  // namespace

void set_batch_observer(void (*observer)(const BatchTask& task)) { batch_observer = observer; }

const char* batch_op_name(BatchOp op) { return kNames.at(static_cast<std::size_t>(op)); }

BatchOp batch_op_named(std::string_view name) {
  const auto* const row = std::find(kNames.begin(), kNames.end(), name);
  if (row == kNames.end()) {
    throw Error(Fault::argument, "no batch operation is named '" + std::string(name) + "'");
  }
  return static_cast<BatchOp>(row - kNames.begin());
}

bool BatchTask::is_uniform() const {
  const auto fixed = [](const batch::Table& table) {
    return table.rows.listed == nullptr && table.columns.listed == nullptr &&
           table.leading.listed == nullptr;
  };
  return fixed(job.a) && fixed(job.b) && fixed(job.x);
}

Length BatchTask::workspace_bytes() const {
  const batch::Extents extents{std::min(job.a.rows.common, job.largest),
                               std::min(job.a.columns.common, job.largest), job.b.columns.common};
  return with_batch_type(type, [&](auto element) {
#define CUARRAY_ROW(name, ...) batch::Run##name<decltype(element)>::workspace_bytes,
    constexpr std::array kMeasures{CUARRAY_BATCH_OPERATIONS(CUARRAY_ROW)};
#undef CUARRAY_ROW
    return kMeasures.at(static_cast<std::size_t>(op))(job, extents);
  });
}

std::vector<batch::Status> run_batch(BatchOp op, batch::Job job,
                                     std::array<BatchOperand, 3> operands,
                                     std::array<BatchOperand, 3>& results) {
  const DType type = results[0].values ? results[0].values->type : common_type(operands);
  const std::array<DType, 3> types = result_types(op, type);
  const bool shared = operands[0].values == operands[1].values;
  job.a = table_of(operands[0], type);
  if (shared) {
    operands[1].values = operands[0].values;
  }
  job.b = table_of(operands[1], type);
  job.c = table_of(operands[2], type);
  job.x = table_of(results[0], types[0]);
  job.y = table_of(results[1], types[1]);
  job.z = table_of(results[2], types[2]);
  job.b_has_extent = op == BatchOp::Product;
  job.inverts = !operands[1].used;
  set_extents(job, operands[0], operands[1]);
  if (job.count == 0) {
    return {};
  }
  if (op == BatchOp::Product || op == BatchOp::Arrange) {
    start({op, type, job}, results[0].values->bytes());
    return {};
  }
  return run_with_status({op, type, job}, results[0].values->bytes());
}

}  // namespace cuarray
