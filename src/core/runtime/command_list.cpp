#include "core/runtime/command_list.h"

#include <utility>

#include "core/runtime/counters.h"
#include "core/runtime/runtime.h"

namespace cuarray {
namespace {

constexpr std::size_t kCommandsPerPoll = 256;
// All of a capture's kernels must be compiled, which takes too long if there are more.
constexpr std::size_t kMostCapturedKernels = 64;

// Whether a product reads or writes any of another's result.
bool touches_result(const MatrixProduct& product, const MatrixProduct& other) {
  const auto first = reinterpret_cast<std::uintptr_t>(other.out);
  const auto meets = [&](const void* data, Length length) {
    const auto start = reinterpret_cast<std::uintptr_t>(data);
    return start < first + bytes_written_by(other) &&
           first < start + length * element_bytes(product.type);
  };
  const auto reads = [&](const MatrixOperand& operand, Length rows, Length columns) {
    return meets(operand.data, operand.leading * (operand.transposed ? rows : columns));
  };
  return meets(product.out, product.rows * product.columns) || product.weights != nullptr ||
         reads(product.left, product.rows, product.depth) ||
         reads(product.right, product.depth, product.columns);
}

}  // namespace

void CommandList::add(const Kernel& kernel, std::shared_ptr<Executable> executable) {
  std::vector<Register> keys;
  for (const Instruction& step : kernel.code) {
    const Register key = step.code == Code::draw ? kernel.code[step.d].b : kNoRegister;
    if (key != kNoRegister && varying_keys_.count(kernel.arguments[key].as<std::uint64_t>()) > 0) {
      keys.push_back(key);
    }
  }
  if (may_capture_) {
    firsts_.try_emplace(executable.get(), commands_.size());
    may_capture_ = keys.empty() && firsts_.size() <= kMostCapturedKernels;
  }
  bytes_written_ += bytes_written_by(kernel);
  commands_.emplace_back(Launch{kernel, std::move(executable), std::move(keys)});
}

void CommandList::add(const MatrixProduct& product) {
  bytes_written_ += bytes_written_by(product);
  may_capture_ = may_capture_ && backend().can_capture(product);
  const auto* last = commands_.empty() ? nullptr : std::get_if<MatrixProduct>(&commands_.back());
  MatrixProduct own = product;
  own.may_overlap = last != nullptr && !last->may_overlap && backend().can_capture(*last) &&
                    !touches_result(*last, own) && !touches_result(own, *last);
  commands_.emplace_back(own);
}

// A capture is dearer than a run, so it comes at the third or later.
void CommandList::capture_if_due() {
  if (!may_capture_ || !std::exchange(has_run_, true)) {
    return;
  }
  bool is_ready = true;
  for (const auto& [executable, first] : firsts_) {
    const Launch& own = std::get<Launch>(commands_[first]);
    is_ready = own.executable->prepare_for_capture(own.kernel) && is_ready;
  }
  // One run with the compiled kernels loads them all.
  if (std::exchange(was_ready_, is_ready)) {
    may_capture_ = false;
    captured_ = backend().capture([this] {
      for (const Command& command : commands_) {
        if (const auto* own = std::get_if<Launch>(&command)) {
          own->executable->launch(own->kernel);
        } else {
          backend().multiply(std::get<MatrixProduct>(command));
        }
      }
    });
  }
}

void CommandList::run(std::uint64_t key_change, void (*poll)()) {
  capture_if_due();
  if (captured_) {
    record_event(Event::kernel, bytes_written_, [this] { captured_(); });
    return;
  }
  for (std::size_t k = 0; k < commands_.size(); ++k) {
    if ((k + 1) % kCommandsPerPoll == 0) {
      poll();
    }
    if (auto* own = std::get_if<Launch>(&commands_[k])) {
      for (const Register key : own->keys) {
        own->kernel.arguments[key] =
            Scalar(own->kernel.arguments[key].as<std::uint64_t>() + key_change);
      }
      launch(own->kernel, *own->executable);
    } else {
      launch(std::get<MatrixProduct>(commands_[k]));
    }
  }
}

}  // namespace cuarray
