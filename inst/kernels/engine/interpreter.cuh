// One kernel that runs any fused kernel from its bytecode, so that no launch waits for the
// compiler. It has the generated kernels' operations and loops, and so gives their bits.
#ifndef CUARRAY_KERNELS_ENGINE_INTERPRETER_CUH
#define CUARRAY_KERNELS_ENGINE_INTERPRETER_CUH

#include "engine/loops.cuh"
#include "engine/reducers.h"
#include "engine/steps.cuh"

namespace cuarray::bytecode {

using namespace grid;

// The bytecode, and after it any registers.
extern __shared__ Word shared_words[];

// Each step's kind is replaced by its function.
__forceinline__ void load_bytecode(const Bytecode& bytecode) {
  const Word* words = bytecode.in_memory != nullptr ? bytecode.in_memory : bytecode.words;
  for (int k = threadIdx.x; k < bytecode.size; k += kBlockThreads) {
    const bool is_kind = k < bytecode.steps * kWordsInStep && k % kWordsInStep == 0;
    shared_words[k] =
        is_kind ? same_bits<Word>(function_for(same_bits<Step::Kind>(words[k]))) : words[k];
  }
  __syncthreads();
}

__forceinline__ void run_steps(int count, const Frame& frame) {
  const Step* steps = reinterpret_cast<const Step*>(shared_words);
#pragma unroll 1
  for (int k = 0; k < count; ++k) {
    same_bits<Function>(shared_words[k * kWordsInStep])(steps[k], frame);
  }
}

struct Machine {
  const Bytecode& bytecode;
  Frame frame;
};

template <class T>
struct Body {
  using Index = Offset;
  using Value = T;
  using Arguments = Machine;
  static constexpr int kUnroll = kElements;

  // The position is in the first register.
  static __forceinline__ void run(const Machine& machine, const Index* positions, T* values,
                                  Index* targets) {
    const Frame& frame = machine.frame;
#pragma unroll 1
    for (int first = 0; first < kElements; first += frame.width) {
#pragma unroll
      for (int u = 0; u < kElements; ++u) {
        if (u >= first && u < first + frame.width) {
          frame.set(0, u - first, positions[u]);
        }
      }
      run_steps(machine.bytecode.steps, frame);
#pragma unroll
      for (int u = 0; u < kElements; ++u) {
        if (u >= first && u < first + frame.width) {
          values[u] = frame.get<T>(machine.bytecode.value, u - first);
          targets[u] = frame.get<Index>(machine.bytecode.target, u - first);
        }
      }
    }
  }
};

// Writing moves bits, so one type serves all those of its size.
template <Write How>
__forceinline__ void write(const Machine& machine, const Elements& work) {
  switch (machine.bytecode.type) {
    case DType::logical:
    case DType::integer:
    case DType::float32:
      return write_elements<How, Body<int>>(machine, work);
    case DType::float64:
    case DType::index:
      return write_elements<How, Body<Word>>(machine, work);
    case DType::cfloat:
      return write_elements<How, Body<CFloat>>(machine, work);
    case DType::complex:
      return write_elements<How, Body<Complex>>(machine, work);
  }
}

#define CUARRAY_ENUMERATE(id, ...) id,
enum class ReducerRow { CUARRAY_REDUCERS(CUARRAY_ENUMERATE) };
#undef CUARRAY_ENUMERATE

template <class Visit>
__forceinline__ void with_state(int reducer, Visit visit) {
  switch (static_cast<ReducerRow>(reducer)) {
#define CUARRAY_ROW(State, name) \
  case ReducerRow::State:        \
    return visit(State{});
    CUARRAY_REDUCERS(CUARRAY_ROW)
#undef CUARRAY_ROW
  }
}

extern "C" __global__ void __launch_bounds__(kBlockThreads, 3)
    first_pass(const __grid_constant__ Bytecode bytecode, const Elements elements,
               const Fold fold) {
  load_bytecode(bytecode);
  Word on_stack[kWordsOnStack];
  Machine machine{bytecode, {}};
  machine.frame.registers =
      bytecode.width > 0 ? shared_words + bytecode.size + threadIdx.x : on_stack;
  machine.frame.bytecode = shared_words;
  machine.frame.width = max(bytecode.width, 1);
  machine.frame.spacing = bytecode.width > 0 ? kBlockThreads : 1;
  switch (bytecode.task) {
    case Task::store:
    case Task::store_tiles:
      return write<Write::in_order>(machine, elements);
    case Task::scatter:
      return write<Write::scattered>(machine, elements);
    case Task::scatter_largest:
      return write_elements<Write::largest, Body<double>>(machine, elements);
    case Task::reduce:
      return with_state(fold.reducer, [&](auto state) {
        using State = decltype(state);
        fold_elements<State, Body<typename State::Value>>(machine, fold);
      });
  }
}

extern "C" __global__ void __launch_bounds__(kBlockThreads) second_pass(const Fold work) {
  with_state(work.reducer, [&](auto state) { fold_states<decltype(state)>(work); });
}

}  // namespace cuarray::bytecode

#endif
