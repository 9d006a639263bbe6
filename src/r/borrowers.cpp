#include "r/borrowers.h"

#include <dlfcn.h>
#include <unwind.h>

#include <algorithm>
#include <string_view>

#include "r/bridge.h"

namespace cuarray::r {
namespace {

enum class Code : std::uint8_t { interpreter, r_package, other };

Dl_info library_of(std::uintptr_t address) {
  Dl_info found{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as integers.
  dladdr(reinterpret_cast<const void*>(address), &found);
  return found;
}

// Our own frames count as the interpreter's.
Code code_at(std::uintptr_t address) {
  static const void* r = library_of(reinterpret_cast<std::uintptr_t>(&Rf_eval)).dli_fbase;
  static const void* own = library_of(reinterpret_cast<std::uintptr_t>(&library_of)).dli_fbase;
  const Dl_info library = library_of(address);
  if (library.dli_fbase == r || library.dli_fbase == own) {
    return Code::interpreter;
  }
  std::string_view path = library.dli_fname != nullptr ? library.dli_fname : "";
  path.remove_prefix(path.rfind('/') + 1);
  for (const char* name : {"stats.so", "graphics.so", "grDevices.so", "utils.so", "lapack.so"}) {
    if (path == name) {
      return Code::r_package;
    }
  }
  return Code::other;
}

// Visits the frames of the native stack, innermost first, until `stops` gives true.
template <class Stops>
void walk_stack(Stops stops) {
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* data) {
        return (*static_cast<Stops*>(data))(frame) ? _URC_NORMAL_STOP : _URC_NO_REASON;
      },
      &stops);
}

}  // namespace

void Borrowers::note_caller() {
  const auto depth = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (lasting_ || std::count(depths_seen_.begin(), depths_seen_.end(), depth) > 0) {
    return;
  }
  depths_seen_.push_back(depth);
  // Code beyond the nearest evaluation only asked R to run something.
  Code caller = Code::other;
  walk_stack([&](_Unwind_Context* frame) {
    const Code code = code_at(_Unwind_GetIP(frame));
    const bool found = code != Code::interpreter ||
                       _Unwind_GetRegionStart(frame) == reinterpret_cast<std::uintptr_t>(&Rf_eval);
    caller = found ? code : caller;
    return found;
  });
  in_r_package_ = in_r_package_ || caller == Code::r_package;
  lasting_ = lasting_ || caller == Code::other;
}

bool Borrowers::are_done() {
  if (lasting_) {
    return false;
  }
  if (in_r_package_) {
    walk_stack([&](_Unwind_Context* frame) {
      return in_r_package_ = code_at(_Unwind_GetIP(frame)) == Code::r_package;
    });
  }
  depths_seen_.clear();
  return !in_r_package_;
}

}  // namespace cuarray::r
