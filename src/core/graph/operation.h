// What the planner knows of the tables in inst/kernels: names, operand counts and result types.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/base/dtype.h"
#include "engine/operations.h"
#include "engine/reducers.h"

namespace cuarray {

#define CUARRAY_ENUMERATE(id, ...) id,
enum class Op : std::uint8_t { CUARRAY_OPERATIONS(CUARRAY_ENUMERATE) };
enum class Reducer : std::uint8_t { CUARRAY_REDUCERS(CUARRAY_ENUMERATE) };
#undef CUARRAY_ENUMERATE
// A row of one of the tables in core/graph/formula.h.
using Formula = std::uint8_t;

struct OpInfo {
  const char* identifier;
  const char* name;
  int operands;
  // By operand type; empty where the operation has no form for it.
  std::array<std::optional<DType>, 6> results;

  [[nodiscard]] std::optional<DType> result(DType operand) const {
    return results.at(static_cast<std::size_t>(operand));
  }
};

struct ReducerInfo {
  const char* identifier;
  const char* name;
  // Of the elements that it takes, and of its result.
  DType type;
  std::size_t state_bytes;
};

const std::vector<OpInfo>& operation_table();
const std::vector<ReducerInfo>& reducer_table();

inline const OpInfo& info(Op op) { return operation_table()[static_cast<std::size_t>(op)]; }
inline const ReducerInfo& info(Reducer reducer) {
  return reducer_table()[static_cast<std::size_t>(reducer)];
}

// The operations up to trunc in the table are a few instructions each, unless they are complex.
inline bool is_long(Op op, DType type) { return op > Op::trunc || is_complex(type); }

// The type to which an operation brings operands of these types, and that of its result.
DType operand_type(Op op, DType a, DType b);
DType result_type(Op op, DType operands);

Op op_named(std::string_view name);
Reducer reducer_named(std::string_view name);

// The row that does `reducer` on values of a type. Throws an argument fault if there is none.
Reducer reducer_for(Reducer reducer, DType type);

}  // namespace cuarray
