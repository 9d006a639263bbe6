#include "core/graph/operation.h"

#include <algorithm>
#include <string>
#include <type_traits>

#include "core/base/error.h"

namespace cuarray {
namespace {

template <class Form, class Operand>
constexpr std::optional<DType> result_of() {
  using Result = decltype(scalar::apply<Form>(Operand{}, Operand{}));
  constexpr std::array kMatches{
      std::is_same_v<Result, scalar::Logical>, std::is_same_v<Result, int>,
      std::is_same_v<Result, float>,           std::is_same_v<Result, double>,
      std::is_same_v<Result, scalar::CFloat>,  std::is_same_v<Result, scalar::Complex>};
  for (std::size_t type = 0; type < kMatches.size(); ++type) {
    if (kMatches[type]) {
      return static_cast<DType>(type);
    }
  }
  return std::nullopt;
}

template <class Form>
constexpr OpInfo describe(const char* identifier, const char* name, int operands) {
  return {identifier,
          name,
          operands,
          {result_of<Form, int>(), result_of<Form, int>(), result_of<Form, float>(),
           result_of<Form, double>(), result_of<Form, scalar::CFloat>(),
           result_of<Form, scalar::Complex>()}};
}

template <class State>
constexpr ReducerInfo describe_reducer(const char* identifier, const char* name) {
  constexpr bool kIsComplex = std::is_same_v<typename State::Value, scalar::Complex>;
  static_assert(kIsComplex || std::is_same_v<typename State::Value, double>);
  return {identifier, name, kIsComplex ? DType::complex : DType::float64, sizeof(State)};
}

template <class Id, class Table>
Id look_up(const Table& table, std::string_view name) {
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (table[row].name[0] == name[0] && table[row].name == name) {
      return static_cast<Id>(row);
    }
  }
  throw Error(Fault::argument, "no operation is named '" + std::string(name) + "'");
}

}  // namespace

const std::vector<OpInfo>& operation_table() {
#define CUARRAY_ROW(id, name, operands, ...) describe<scalar::op_##id>(#id, name, operands),
  static const std::vector<OpInfo> table{CUARRAY_OPERATIONS(CUARRAY_ROW)};
#undef CUARRAY_ROW
  return table;
}

const std::vector<ReducerInfo>& reducer_table() {
#define CUARRAY_ROW(id, name) describe_reducer<scalar::id>(#id, name),
  static const std::vector<ReducerInfo> table{CUARRAY_REDUCERS(CUARRAY_ROW)};
#undef CUARRAY_ROW
  return table;
}

DType operand_type(Op op, DType a, DType b) {
  const DType common = op == Op::both || op == Op::either ? DType::logical : promote(a, b);
  return is_integral(common) && !info(op).result(common) ? DType::float64 : common;
}

DType result_type(Op op, DType operands) {
  const std::optional<DType> result = info(op).result(operands);
  if (!result) {
    throw Error(Fault::argument,
                std::string("'") + info(op).name + "' is not defined for complex values");
  }
  return *result;
}

Op op_named(std::string_view name) { return look_up<Op>(operation_table(), name); }

Reducer reducer_named(std::string_view name) { return look_up<Reducer>(reducer_table(), name); }

Reducer reducer_for(Reducer reducer, DType type) {
  if (!is_complex(type) || is_complex(info(reducer).type)) {
    return reducer;
  }
  const std::string name = info(reducer).name;
  const std::string wanted = "complex " + name;
  const std::vector<ReducerInfo>& table = reducer_table();
  const auto row = std::find_if(table.begin(), table.end(),
                                [&](const ReducerInfo& each) { return each.name == wanted; });
  if (row == table.end()) {
    throw Error(Fault::argument, "invalid 'type' (complex) of argument to " + name);
  }
  return static_cast<Reducer>(row - table.begin());
}

}  // namespace cuarray
