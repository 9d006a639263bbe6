#include "cpu/steps.h"

#include <algorithm>
#include <type_traits>

#include "engine/indices.h"

namespace cuarray::cpu {
namespace {

template <class T>
const T* in(const void* data) {
  return static_cast<const T*>(data);
}

template <class Out, class Element>
void each(const Block& block, Element element) {
  auto* out = static_cast<Out*>(block.out);
  const Length count = block.count;
#pragma omp simd
  for (Length k = 0; k < count; ++k) {
    out[k] = element(k);
  }
}

template <class T>
void broadcast(const Block& block) {
  std::fill_n(static_cast<T*>(block.out), block.count, in<Scalar>(block.b)->as<T>());
}

template <class T>
void load(const Block& block) {
  each<T>(block, [array = in<Scalar>(block.b)->as<const T*>(), at = in<Length>(block.a)](Length k) {
    return array[at[k]];
  });
}

template <class Form, class T>
void apply(const Block& block) {
  using Result = decltype(scalar::stored(scalar::apply<Form>(T{}, T{})));
  if constexpr (!std::is_same_v<Result, scalar::Undefined>) {
    each<Result>(block, [a = in<T>(block.a), b = in<T>(block.b)](Length k) {
      return scalar::stored(scalar::apply<Form>(a[k], b[k]));
    });
  }
}

template <class To, class From>
void convert(const Block& block) {
  each<To>(block, [a = in<From>(block.a)](Length k) { return scalar::convert<To>(a[k]); });
}

template <class T>
void select(const Block& block) {
  each<T>(block, [test = in<int>(block.a), yes = in<T>(block.b), no = in<T>(block.c)](Length k) {
    if constexpr (std::is_same_v<T, Length>) {
      return test[k] != 0 ? yes[k] : no[k];
    } else {
      return scalar::select(test[k], yes[k], no[k]);
    }
  });
}

void quotient(const Block& block) {
  each<Length>(block, [a = in<Length>(block.a), by = in<Scalar>(block.b)->as<scalar::Divisor>()](
                          Length k) { return scalar::quotient(a[k], by); });
}

void multiply_add(const Block& block) {
  each<Length>(block, [a = in<Length>(block.a), b = in<Length>(block.b),
                       c = in<Length>(block.c)](Length k) { return a[k] * b[k] + c[k]; });
}

void within(const Block& block) {
  each<int>(block, [a = in<Length>(block.a), b = in<Length>(block.b)](Length k) {
    return a[k] >= 0 && a[k] < b[k] ? 1 : 0;
  });
}

template <class T>
void to_offset(const Block& block) {
  each<Length>(block, [a = in<T>(block.a), b = in<Length>(block.b)](Length k) {
    return scalar::to_offset(a[k], b[k]);
  });
}

template <class T>
void to_position(const Block& block) {
  each<T>(block, [a = in<Length>(block.a)](Length k) { return static_cast<T>(a[k] + 1); });
}

template <class Visit>
Step with_register_type(DType type, Visit visit) {
  return type == DType::index ? visit(Length{}) : with_element_type(type, visit);
}

template <class T>
Step operation(Op op) {
#define CUARRAY_ROW(id, ...) apply<scalar::op_##id, T>,
  static constexpr std::array kSteps{CUARRAY_OPERATIONS(CUARRAY_ROW)};
#undef CUARRAY_ROW
  return kSteps.at(static_cast<std::size_t>(op));
}

}  // namespace

Step step_for(const Kernel& kernel, std::size_t index) {
  const Instruction& step = kernel.code[index];
  const DType operand = step.a == kNoRegister ? step.type : kernel.code[step.a].type;
  switch (step.code) {
    case Code::argument:
      return with_register_type(step.type, [](auto x) -> Step { return broadcast<decltype(x)>; });
    case Code::load:
      return with_element_type(step.type, [](auto x) -> Step { return load<decltype(x)>; });
    case Code::apply:
      return with_element_type(operand, [&](auto x) { return operation<decltype(x)>(step.op); });
    case Code::distribution:
      return distribution_step(step.formula);
    case Code::draw:
      return draw_step(step.formula);
    case Code::convert:
      return with_element_type(step.type, [&](auto to) {
        return with_element_type(
            operand, [](auto from) -> Step { return convert<decltype(to), decltype(from)>; });
      });
    case Code::select:
      return with_register_type(step.type, [](auto x) -> Step { return select<decltype(x)>; });
    case Code::quotient:
      return quotient;
    case Code::multiply_add:
      return multiply_add;
    case Code::within:
      return within;
    case Code::to_offset:
      return with_real_type(operand, [](auto x) -> Step { return to_offset<decltype(x)>; });
    case Code::to_position:
      return with_real_type(step.type, [](auto x) -> Step { return to_position<decltype(x)>; });
    case Code::position:
      break;
  }
  return nullptr;
}

}  // namespace cuarray::cpu
