#include "cpu/reduce.h"

#include <algorithm>

#include "core/runtime/interrupts.h"
#include "core/runtime/runtime.h"
#include "cpu/interpreter.h"

namespace cuarray::cpu {
namespace {

constexpr Length kMaxParts = 256;

// Cuts an [inner, length, outer] array into chunks: a tile of rows, a part of the reduced
// dimension, and a group of slabs. A group has several slabs only if it has all of each.
struct Partition {
  explicit Partition(const Reduction& shape)
      : rows(std::min(shape.inner, kBlockLength)),
        tiles(ceil_div(shape.inner, rows)),
        steps(std::max({kChunkLength / rows,
                        ceil_div(shape.length, tiles * shape.outer > 16 ? 1 : kMaxParts)})),
        parts(std::max<Length>(ceil_div(shape.length, steps), 1)),
        slabs(std::max<Length>(kBlockLength / shape.inner / std::max<Length>(shape.length, 1), 1)),
        groups(ceil_div(shape.outer, slabs)) {}

  Length rows;
  Length tiles;
  Length steps;
  Length parts;
  Length slabs;
  Length groups;
};

// Adds a chunk's elements, given in the array's order, to the states of its outputs.
template <class State>
struct Accumulator {
  void add(const typename State::Value* values, Length count) {
    while (count > 0) {
      const Length run = std::min(count, rows == 1 ? last_step - step : rows - row);
      if (rows == 1) {
        State state = *states;
        for (Length k = 0; k < run; ++k) {
          state.add(values[k], step + k, skip_missing);
        }
        *states = state;
        step += run;
      } else {
        for (Length k = 0; k < run; ++k) {
          states[row + k].add(values[k], step, skip_missing);
        }
        row = (row + run) % rows;
        step += row == 0 ? 1 : 0;
      }
      if (step == last_step) {
        step = 0;
        states += rows;
      }
      values += run;
      count -= run;
    }
  }

  State* states;
  Length rows;
  Length step;
  Length last_step;
  bool skip_missing;
  Length row = 0;
};

template <class State>
void reduce_with(const Kernel& kernel, const std::vector<Step>& steps) {
  using Value = typename State::Value;
  const Reduction& shape = kernel.reduction;
  const Partition partition(shape);
  auto* out = static_cast<Value*>(kernel.out);
  std::vector<State> partial(partition.parts > 1 ? shape.outputs() * partition.parts : 0);

  for_each_chunk(kernel, steps, partition.tiles * partition.parts * partition.groups,
                 thread_count(), [&](Interpreter& interpreter, Length chunk) {
                   const Length top = chunk % partition.tiles * partition.rows;
                   const Length part = chunk / partition.tiles % partition.parts;
                   const Length slab = chunk / partition.tiles / partition.parts * partition.slabs;
                   const Length rows = std::min(partition.rows, shape.inner - top);
                   const Length slabs = std::min(partition.slabs, shape.outer - slab);
                   const Length first_step = part * partition.steps;
                   const Length step_count = std::min(partition.steps, shape.length - first_step);

                   std::array<State, kBlockLength> states{};
                   Accumulator<State> accumulator{states.data(), rows, first_step,
                                                  first_step + step_count, shape.skip_missing};
                   const bool unbroken = rows == shape.inner;
                   const Length run_length = unbroken ? rows * step_count * slabs : rows;
                   for (Length run = 0; run < (unbroken ? 1 : step_count); ++run) {
                     const Length start =
                         top + shape.inner * (first_step + run + shape.length * slab);
                     for (Length done = 0; done < run_length && !InterruptWatch::is_interrupted();
                          done += kBlockLength) {
                       const Length count = std::min(kBlockLength, run_length - done);
                       interpreter.run(start + done, count);
                       accumulator.add(interpreter.values<Value>(), count);
                     }
                   }
                   for (Length k = 0; k < rows * slabs; ++k) {
                     const Length output = slab * shape.inner + top + k;
                     if (partition.parts > 1) {
                       partial[output * partition.parts + part] = states[k];
                     } else {
                       out[output] = states[k].result(shape.length);
                     }
                   }
                 });

  for (Length output = 0; partition.parts > 1 && output < shape.outputs(); ++output) {
    State total;
    for (Length part = 0; part < partition.parts; ++part) {
      total.merge(partial[output * partition.parts + part]);
    }
    out[output] = total.result(shape.length);
  }
}

}  // namespace

void run_reduction(const Kernel& kernel, const std::vector<Step>& steps) {
#define CUARRAY_ROW(id, name) reduce_with<scalar::id>,
  static constexpr std::array kReductions{CUARRAY_REDUCERS(CUARRAY_ROW)};
#undef CUARRAY_ROW
  interruptibly(kernel.count > kChunkLength, [&] {
    kReductions.at(static_cast<std::size_t>(kernel.reduction.reducer))(kernel, steps);
  });
}

}  // namespace cuarray::cpu
