#include "core/fusion/program.h"

#include <algorithm>
#include <numeric>
#include <thread>
#include <utility>

#include "core/base/error.h"
#include "core/fusion/evaluate.h"
#include "core/fusion/limits.h"
#include "core/fusion/planner.h"
#include "core/runtime/interrupts.h"
#include "core/runtime/runtime.h"
#include "program/basics.h"

namespace cuarray {
namespace {

using scalar::Word;

// The steps of all inputs together, beyond which the longest are computed beforehand.
constexpr int kMaxFusedSteps = 192;

void prepare_inputs(const std::vector<NodePtr>& inputs) {
  const auto steps_of = [](const NodePtr& input) { return input->inputs[0] ? input->steps : 0; };
  const auto add_steps = [&](int steps, const NodePtr& input) { return steps + steps_of(input); };
  while (std::accumulate(inputs.begin(), inputs.end(), 0, add_steps) > kMaxFusedSteps) {
    force(*std::max_element(inputs.begin(), inputs.end(), [&](const NodePtr& a, const NodePtr& b) {
      return steps_of(a) < steps_of(b);
    }));
  }
  for (const NodePtr& input : inputs) {
    prepare_to_be_fused(input);
  }
}

volatile Word& alarm_word() { return *static_cast<volatile Word*>(backend().mailbox()); }

void clear_failure(void* word) { backend().upload(word, &scalar::kNoFailure, sizeof(Word)); }

// The word in which launches note their first failure. It is clear between them.
void* failure_word() {
  static void* word = nullptr;
  if (word == nullptr) {
    void* fresh = backend().allocate(sizeof(Word));
    if (fresh == nullptr) {
      throw Error(Fault::memory, "there is no memory left to run a kernel");
    }
    clear_failure(fresh);
    word = fresh;
  }
  return word;
}

ProgramFailure take_failure() {
  Word failure = 0;
  backend().download(&failure, failure_word(), sizeof(Word));
  clear_failure(failure_word());
  return {static_cast<Length>(failure >> scalar::kCheckBits),
          static_cast<int>(failure & ((Word{1} << scalar::kCheckBits) - 1))};
}

Kernel kernel_of(const ProgramCall& call, Program& program) {
  program.words = {scalar::same_bits<Word>(failure_word()), scalar::same_bits<Word>(&alarm_word()),
                   call.key, static_cast<Word>(call.count),
                   scalar::same_bits<Word>(&InterruptWatch::is_interrupted)};
  for (const NodePtr& array : call.arrays) {
    program.words.push_back(scalar::same_bits<Word>(force(array)));
  }
  prepare_inputs(call.inputs);
  Kernel kernel = plan_program(call.inputs, call.count, program);
  if (call.reduction) {
    kernel.task = Task::reduce;
    kernel.reduction = *call.reduction;
    kernel.wide = kernel.wide || position_type(2 * kernel.reduction.outputs()) != DType::integer;
    kernel.out = call.arrays.back()->storage->data();
  }
  return kernel;
}

}  // namespace

std::optional<ProgramFailure> run_program(const ProgramCall& call,
                                          const std::function<void()>& meanwhile) {
  Program program{call.source, call.allows_fma, {}, {}};
  const Kernel kernel = kernel_of(call, program);
  // Compiling can run R code, which must come before the alarm is cleared.
  const std::shared_ptr<Executable> executable = executable_for(kernel);
  alarm_word() = 0;
  std::optional<InterruptWatch> watch;
  if (call.loops) {
    watch.emplace(&alarm_word() + scalar::kStopAfterAlarm);
  }
  if (!call.is_dry_run && (call.reduction ? call.reduction->outputs() : call.count) > 0) {
    launch(kernel, *executable);
  }
  meanwhile();
  while (watch && !backend().is_idle() && !InterruptWatch::is_interrupted()) {
    std::this_thread::yield();
  }
  if (call.is_unchecked || call.may_fail || call.loops) {
    backend().wait();
  }
  const auto failure =
      call.may_fail && alarm_word() != 0 ? std::optional(take_failure()) : std::nullopt;
  InterruptWatch::throw_if_interrupted();
  return failure;
}

}  // namespace cuarray
