#include "r/call_stack.h"

#include <dlfcn.h>
#include <unwind.h>

#include "r/bridge.h"

namespace cuarray::r {
namespace {

const void* library_of(std::uintptr_t code) {
  Dl_info found{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as integers.
  dladdr(reinterpret_cast<const void*>(code), &found);
  return found.dli_fbase;
}

struct Search {
  std::uintptr_t position;
  const void* r = library_of(reinterpret_cast<std::uintptr_t>(&Rf_eval));
  const void* own = library_of(reinterpret_cast<std::uintptr_t>(&library_of));
  bool previous_is_foreign = false;
  bool found = false;
};

// Frames come innermost first, each with its lowest address, which is the highest of the frame
// before. The program that hosts R is no package: R never called it.
_Unwind_Reason_Code visit_frame(_Unwind_Context* frame, void* data) {
  Search& search = *static_cast<Search*>(data);
  const void* library = library_of(_Unwind_GetIP(frame));
  search.found =
      search.previous_is_foreign && library == search.r && _Unwind_GetCFA(frame) >= search.position;
  search.previous_is_foreign = library != search.r && library != search.own;
  return search.found ? _URC_NORMAL_STOP : _URC_NO_REASON;
}

}  // namespace

bool other_package_runs_above(std::uintptr_t position) {
  Search search{position};
  _Unwind_Backtrace(visit_frame, &search);
  return search.found;
}

}  // namespace cuarray::r
