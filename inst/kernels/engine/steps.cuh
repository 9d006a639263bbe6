// The interpreter's steps: a function for each instruction and type.
#ifndef CUARRAY_KERNELS_ENGINE_STEPS_CUH
#define CUARRAY_KERNELS_ENGINE_STEPS_CUH

#include "distributions/table.h"
#include "engine/indices.h"
#include "engine/instructions.h"
#include "engine/operations.h"
#include "random/table.h"

namespace cuarray::bytecode {

using namespace scalar;
using Offset = long long;

// The registers of the `width` elements that a thread works on, which are `spacing` words apart.
struct Frame {
  Word* registers;
  Word* bytecode;
  int width;
  int spacing;

  Word* place(Operand at, int element) const {
    return at < 0 ? bytecode + ~at : registers + (at * width + element) * spacing;
  }
  template <class T>
  T get(Operand at, int element) const {
    const Word* first = place(at, element);
    const Word words[] = {*first,
                          sizeof(T) > sizeof(Word) ? first[at < 0 ? 1 : width * spacing] : 0};
    return same_bits<T>(words);
  }
  template <class T>
  void set(Operand at, int element, T value) const {
    Word words[2] = {};
    memcpy(words, &value, sizeof(T));
    Word* first = registers + (at * width + element) * spacing;
    *first = words[0];
    if constexpr (sizeof(T) > sizeof(Word)) {
      first[width * spacing] = words[1];
    }
  }
};

using Function = void (*)(const Step& step, Frame frame);

// Sets the step's result to f of its operands, which have these types.
template <class A, class B = A, class C = A, class D = A, class F>
__forceinline__ void each(const Step& shared, const Frame& r, F f) {
  const Step step = shared;
#pragma unroll 1
  for (int u = 0; u < r.width; ++u) {
    r.set(step.out, u,
          f(r.get<A>(step.a, u), r.get<B>(step.b, u), r.get<C>(step.c, u), r.get<D>(step.d, u)));
  }
}

// All of a thread's reads are in flight at once.
template <class T>
void load(const Step& shared, Frame r) {
  const Step step = shared;
  const T* array = r.get<const T*>(step.b, 0);
  T values[kElements];
#pragma unroll
  for (int u = 0; u < kElements; ++u) {
    values[u] = u < r.width ? array[r.get<Offset>(step.a, u)] : T{};
  }
#pragma unroll
  for (int u = 0; u < kElements; ++u) {
    if (u < r.width) {
      r.set(step.out, u, values[u]);
    }
  }
}

// Both complex types share one copy of an operation's long code.
template <class Op>
struct SharingComplex : Op {
  static __noinline__ auto complex(Complex a, Complex b) { return Op::complex(a, b); }
};

template <class Op, class T>
void operate(const Step& step, Frame r) {
  each<T>(step, r, [](T a, T b, auto...) { return stored(apply<SharingComplex<Op>>(a, b)); });
}

template <class To, class From>
void change_type(const Step& step, Frame r) {
  each<From>(step, r, [](From a, auto...) { return convert<To>(a); });
}

template <class T>
void choose(const Step& step, Frame r) {
  each<int, T, T>(step, r, [](int test, T yes, T no, auto) { return select(test, yes, no); });
}

inline void choose_offset(const Step& step, Frame r) {
  each<int, Offset, Offset>(
      step, r, [](int test, Offset yes, Offset no, auto) { return test != 0 ? yes : no; });
}

template <auto Formula>
void distribution(const Step& step, Frame r) {
  using Last = decltype(last_operand(Formula));
  each<double, double, Last, int>(step, r, [](auto... operands) { return Formula(operands...); });
}

template <auto Formula>
void draw(const Step& step, Frame r) {
  Normals normals;
  each<Bits, double, double, Bits>(step, r,
                                   [&](auto... operands) { return Formula(operands..., normals); });
}

inline void divide(const Step& step, Frame r) {
  each<Offset, Divisor>(step, r, [](Offset a, Divisor by, auto...) { return quotient(a, by); });
}

inline void multiply_add(const Step& step, Frame r) {
  each<Offset>(step, r, [](Offset a, Offset b, Offset c, auto) { return a * b + c; });
}

inline void within(const Step& step, Frame r) {
  each<Bits>(step, r, [](Bits a, Bits b, auto...) { return a < b ? 1 : 0; });
}

template <class T>
void offset_of(const Step& step, Frame r) {
  each<T, Offset>(step, r, [](T a, Offset length, auto...) { return to_offset(a, length); });
}

template <class T>
void position_of(const Step& step, Frame r) {
  each<Offset>(step, r, [](Offset a, auto...) { return static_cast<T>(a + 1); });
}

// In the order of DType.
#define CUARRAY_BY_TYPE(...)                                                         \
  {                                                                                  \
    __VA_ARGS__ int >, __VA_ARGS__ int >, __VA_ARGS__ float >, __VA_ARGS__ double >, \
        __VA_ARGS__ CFloat >, __VA_ARGS__ Complex >                                  \
  }
#define CUARRAY_OPERATION(id, ...) CUARRAY_BY_TYPE(operate < op_##id, ),
#define CUARRAY_DISTRIBUTION(name, ...) distribution<formula_##name>,
#define CUARRAY_DRAW(name, ...) draw<formula_##name>,
constexpr int kTypes = static_cast<int>(DType::index);
// clang-format off
__constant__ const Function kLoads[] = CUARRAY_BY_TYPE(load<);
__constant__ const Function kChoices[] = CUARRAY_BY_TYPE(choose<);
__constant__ const Function kOperations[][kTypes] = {CUARRAY_OPERATIONS(CUARRAY_OPERATION)};
__constant__ const Function kDistributions[] = {CUARRAY_DISTRIBUTIONS(CUARRAY_DISTRIBUTION)};
__constant__ const Function kDraws[] = {CUARRAY_DRAWS(CUARRAY_DRAW)};
__constant__ const Function kConversions[][kTypes] = {
    CUARRAY_BY_TYPE(change_type<int,), CUARRAY_BY_TYPE(change_type<int,),
    CUARRAY_BY_TYPE(change_type<float,), CUARRAY_BY_TYPE(change_type<double,),
    CUARRAY_BY_TYPE(change_type<CFloat,), CUARRAY_BY_TYPE(change_type<Complex,)};
// clang-format on

inline Function function_for(Step::Kind kind) {
  const int type = static_cast<int>(kind.type);
  const int operand_type = static_cast<int>(kind.operand_type);
  switch (kind.code) {
    case Code::load:
      return kLoads[type];
    case Code::apply:
      return kOperations[kind.row][operand_type];
    case Code::distribution:
      return kDistributions[kind.row];
    case Code::draw:
      return kDraws[kind.row];
    case Code::convert:
      return kConversions[type][operand_type];
    case Code::select:
      return kind.type == DType::index ? choose_offset : kChoices[type];
    case Code::quotient:
      return divide;
    case Code::multiply_add:
      return multiply_add;
    case Code::within:
      return within;
    case Code::to_offset:
      return kind.operand_type == DType::float64   ? offset_of<double>
             : kind.operand_type == DType::float32 ? offset_of<float>
                                                   : offset_of<int>;
    case Code::to_position:
      return kind.type == DType::float64 ? position_of<double> : position_of<int>;
    case Code::position:
    case Code::argument:
      break;
  }
  return nullptr;
}

}  // namespace cuarray::bytecode

#endif
