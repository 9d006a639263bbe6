#include "cuda/bytecode.h"

#include <algorithm>
#include <bitset>

#include "cuda/source.h"
#include "cuda/status.h"
#include "engine/grids.h"

namespace cuarray::cuda {
namespace {

// No kernel within the limits of fusion comes near this.
constexpr std::size_t kMaxWords = 4096;

// What is left of a block's 48 KiB beside each reducer's states, of which there is one to a warp.
std::size_t max_shared_bytes() {
  constexpr std::size_t kPadding = 16;
  std::size_t left = std::size_t{48} << 10;
  for (const ReducerInfo& reducer : reducer_table()) {
    left -= reducer.state_bytes * (grid::kBlockThreads / grid::kWarpThreads) + kPadding;
  }
  return left;
}

int words_in(const Instruction& step) { return step.type == DType::complex ? 2 : 1; }

std::vector<std::size_t> last_uses(const Kernel& kernel) {
  std::vector<std::size_t> last(kernel.code.size());
  for (std::size_t index = 0; index < kernel.code.size(); ++index) {
    last[index] = index;
    for (const Register operand : kernel.code[index].operands()) {
      if (operand != kNoRegister) {
        last[operand] = index;
      }
    }
  }
  last[kernel.value] = kernel.code.size();
  if (kernel.target != kNoRegister) {
    last[kernel.target] = kernel.code.size();
  }
  return last;
}

// Each register's first word, or nothing if they do not fit. Arguments need none.
std::vector<bytecode::Operand> allocate_words(const Kernel& kernel) {
  const std::vector<std::size_t> last = last_uses(kernel);
  std::vector<bytecode::Operand> first(kernel.code.size());
  std::bitset<bytecode::kWordsOnStack> taken;
  const auto mark = [&](std::size_t index, bool is_taken) {
    if (kernel.code[index].code != Code::argument) {
      taken[first[index]] = taken[first[index] + words_in(kernel.code[index]) - 1] = is_taken;
    }
  };
  for (std::size_t index = 0; index < kernel.code.size(); ++index) {
    for (const Register operand : kernel.code[index].operands()) {
      if (operand != kNoRegister && last[operand] == index) {
        mark(operand, false);
      }
    }
    const int words = words_in(kernel.code[index]);
    while (kernel.code[index].code != Code::argument &&
           (taken[first[index]] || taken[first[index] + words - 1])) {
      if (++first[index] + words > bytecode::kWordsOnStack) {
        return {};
      }
    }
    mark(index, last[index] > index);
  }
  return first;
}

bool is_step(const Instruction& step) {
  return step.code != Code::position && step.code != Code::argument;
}

}  // namespace

Source interpreter_source() { return {"#include \"engine/interpreter.cuh\"\n"}; }

std::optional<BytecodeWriter> BytecodeWriter::of(const Kernel& kernel) {
  BytecodeWriter writer;
  writer.steps_ = static_cast<int>(std::count_if(kernel.code.begin(), kernel.code.end(), is_step));
  std::size_t size = static_cast<std::size_t>(writer.steps_) * bytecode::kWordsInStep;
  std::vector<bytecode::Operand> places = allocate_words(kernel);
  if (kernel.program != nullptr || places.empty() || 5 * kernel.code.size() > kMaxWords) {
    return std::nullopt;
  }
  const auto place = [&places](Register from) -> bytecode::Operand {
    return from == kNoRegister ? 0 : places[from];
  };
  for (std::size_t index = 0; index < kernel.code.size(); ++index) {
    const Instruction& step = kernel.code[index];
    const auto argument = static_cast<bytecode::Operand>(~size);
    size += argument_words(step);
    if (step.code == Code::argument) {
      places[index] = argument;
      continue;
    }
    writer.registers_ = std::max(writer.registers_, places[index] + words_in(step));
    if (is_step(step)) {
      const auto [a, b, c, d] = step.operands();
      const bytecode::Step written{
          {step.code, step.type, kernel.code[a].type,
           step.code == Code::apply ? static_cast<Formula>(step.op) : step.formula},
          places[index],
          place(a),
          step.takes_argument() ? argument : place(b),
          place(c),
          place(d)};
      const auto words =
          scalar::same_bits<std::array<bytecode::Word, bytecode::kWordsInStep>>(written);
      writer.words_.insert(writer.words_.end(), words.begin(), words.end());
    }
  }
  writer.words_.resize(size);
  writer.value_ = place(kernel.value);
  writer.target_ = place(kernel.target);
  for (writer.width_ = bytecode::kElements; writer.shared_bytes() > max_shared_bytes();) {
    writer.width_ /= 2;
  }
  return writer;
}

std::size_t BytecodeWriter::shared_bytes() const {
  return sizeof(bytecode::Word) *
         (words_.size() + static_cast<std::size_t>(registers_) * width_ * grid::kBlockThreads);
}

bytecode::Bytecode BytecodeWriter::write(const Kernel& kernel, const Device& device) {
  const std::vector<std::uint64_t> arguments = pack_arguments(kernel);
  const std::size_t first = static_cast<std::size_t>(steps_) * bytecode::kWordsInStep;
  std::copy_n(arguments.begin(), words_.size() - first, words_.data() + first);
  bytecode::Bytecode written{{},
                             nullptr,
                             static_cast<int>(words_.size()),
                             steps_,
                             width_,
                             kernel.task,
                             kernel.value_type(),
                             value_,
                             target_};
  if (words_.size() <= bytecode::kWordsInLaunch) {
    std::copy(words_.begin(), words_.end(), written.words);
    return written;
  }
  // The stream's order lets one place serve all launches.
  static void* place = nullptr;
  if (place == nullptr) {
    check(cudaMalloc(&place, kMaxWords * sizeof(bytecode::Word)), "reserving scratch memory");
  }
  check(cudaMemcpyAsync(place, words_.data(), words_.size() * sizeof(bytecode::Word),
                        cudaMemcpyHostToDevice, device.stream),
        "launching a kernel");
  written.in_memory = static_cast<const bytecode::Word*>(place);
  return written;
}

}  // namespace cuarray::cuda
