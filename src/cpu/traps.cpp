#include "cpu/traps.h"

#include <csetjmp>

#include "core/base/error.h"

namespace cuarray::cpu {
namespace {

thread_local sigjmp_buf* way_out = nullptr;

void leave_work(int signal) {
  if (way_out != nullptr) {
    siglongjmp(*way_out, 1);
  }
  // The trap is not the kernel's. Its instruction runs again, and ends the process.
  std::signal(signal, SIG_DFL);
}

}  // namespace

// Where the compiler can see that a divisor is zero, it writes an illegal instruction instead.
ArithmeticTraps::ArithmeticTraps() {
  struct sigaction action {};
  action.sa_handler = leave_work;
  action.sa_flags = SA_NODEFER;
  sigaction(SIGFPE, &action, &earlier_division_);
  sigaction(SIGILL, &action, &earlier_illegal_);
}

ArithmeticTraps::~ArithmeticTraps() {
  sigaction(SIGFPE, &earlier_division_, nullptr);
  sigaction(SIGILL, &earlier_illegal_, nullptr);
}

void ArithmeticTraps::run(const std::function<void()>& work) {
  sigjmp_buf here;
  if (sigsetjmp(here, 0) == 0) {
    way_out = &here;
    work();
  } else {
    trapped_ = true;
  }
  way_out = nullptr;
}

void ArithmeticTraps::report() const {
  if (trapped_) {
    throw Error(Fault::argument,
                "the kernel's C code divided an integer by zero, or NA_INTEGER by -1");
  }
}

}  // namespace cuarray::cpu
