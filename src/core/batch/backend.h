// Operations on batches of matrices, as a back end does them.
#pragma once

#include <cstdint>
#include <string_view>

#include "batch/operations.h"
#include "core/base/dtype.h"

namespace cuarray {

#define CUARRAY_ENUMERATE(name, ...) name,
enum class BatchOp : std::uint8_t { CUARRAY_BATCH_OPERATIONS(CUARRAY_ENUMERATE) };
#undef CUARRAY_ENUMERATE

const char* batch_op_name(BatchOp op);
BatchOp batch_op_named(std::string_view name);

// Calls `visit` with a value of the type in which the batch kernels take a floating-point type.
template <class Visit>
auto with_batch_type(DType type, Visit visit) {
  switch (type) {
    case DType::float32:
      return visit(float{});
    case DType::float64:
      return visit(double{});
    case DType::cfloat:
      return visit(batch::Pair<float>{});
    case DType::complex:
      return visit(batch::Pair<double>{});
    case DType::logical:
    case DType::integer:
    case DType::index:
      break;
  }
  unexpected_type(type, "a batch or sparse kernel");
}

// That type as generated source names it.
inline const char* batch_type_name(DType type) {
  switch (type) {
    case DType::float32:
      return "float";
    case DType::float64:
      return "double";
    case DType::cfloat:
      return "Pair<float>";
    case DType::complex:
      return "Pair<double>";
    case DType::logical:
    case DType::integer:
    case DType::index:
      break;
  }
  unexpected_type(type, "a batch or sparse kernel");
}

// Each field of a job's tables has its largest value in `common`, also where it is listed.
struct BatchTask {
  BatchOp op;
  DType type;
  batch::Job job;

  // Whether all slices have the same sizes.
  [[nodiscard]] bool is_uniform() const;
  // What one team needs, for any slice within the job's range of extents.
  [[nodiscard]] Length workspace_bytes() const;
};

class BatchBackend {
 public:
  virtual ~BatchBackend() = default;
  // It may leave slices doubtful, unless the job is for those alone.
  virtual void run(const BatchTask& task) = 0;
};

}  // namespace cuarray
