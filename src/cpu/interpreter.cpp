#include "cpu/interpreter.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <thread>

#include "core/runtime/interrupts.h"

namespace cuarray::cpu {

Interpreter::Interpreter(const Kernel& kernel, const std::vector<Step>& steps)
    : kernel_(&kernel),
      steps_(&steps),
      capacity_(std::clamp<Length>(kernel.count, 1, kBlockLength)),
      space_(new scalar::Complex[kernel.code.size() * capacity_]),
      contents_(kernel.code.size()) {
  for (std::size_t index = 0; index < kernel.code.size(); ++index) {
    contents_[index] = &space_[index * capacity_];
    if (kernel.code[index].code == Code::argument) {
      execute(index, capacity_);
    }
  }
}

void Interpreter::execute(std::size_t index, Length count) {
  const Instruction& step = kernel_->code[index];
  const auto read = [this](Register from) {
    return from == kNoRegister ? nullptr : contents_[from];
  };
  const void* b = step.takes_argument() ? &kernel_->arguments[step.b] : read(step.b);
  (*steps_)[index](
      {&space_[index * capacity_], read(step.a), b, read(step.c), read(step.d), count});
}

void Interpreter::run(Length first, Length count) {
  auto* positions = reinterpret_cast<Length*>(space_.get());
  std::iota(positions, positions + count, first);
  for (std::size_t index = 1; index < kernel_->code.size(); ++index) {
    const Instruction& step = kernel_->code[index];
    if (step.code == Code::load && step.a == 0) {
      contents_[index] =
          kernel_->arguments[step.b].as<const char*>() + first * element_bytes(step.type);
    } else if (step.code != Code::argument) {
      execute(index, count);
    }
  }
}

void for_each_chunk(const Kernel& kernel, const std::vector<Step>& steps, Length chunks,
                    int threads, const std::function<void(Interpreter&, Length)>& work) {
  if (chunks == 1) {
    Interpreter only(kernel, steps);
    work(only, 0);
    return;
  }
  // The registers are allocated here because nothing may throw inside a parallel region.
  const auto team = static_cast<int>(std::clamp<Length>(chunks, 1, threads));
  std::vector<Interpreter> interpreters;
  interpreters.reserve(team);
  for (int member = 0; member < team; ++member) {
    interpreters.emplace_back(kernel, steps);
  }
  // Chunks go out in runs, so that threads seldom touch the same fresh page.
  const Length run = std::clamp<Length>(chunks / (Length{8} * team), 1, 32);
  std::atomic<Length> next{0};
  std::atomic<int> working{team};
#pragma omp parallel num_threads(team) if (team > 1)
  {
#pragma omp for nowait
    for (int member = 0; member < team; ++member) {
      for (Length first = next.fetch_add(run); first < chunks; first = next.fetch_add(run)) {
        for (Length chunk = first;
             chunk < std::min(first + run, chunks) && !InterruptWatch::is_interrupted(); ++chunk) {
          work(interpreters[member], chunk);
        }
      }
      --working;
    }
    // Another thread may be in a loop that never ends, and only this one can hear of an interrupt.
    while (InterruptWatch::is_listening() && working > 0 && !InterruptWatch::is_interrupted()) {
      std::this_thread::yield();
    }
  }
}

}  // namespace cuarray::cpu
