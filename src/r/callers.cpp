// The two places that look at who called, where R's API does not tell: the native stack for a
// pointer's borrower, and R's protection stack for an operator's other operand. R/table-callers.R
// has the rest.
#include "r/callers.h"

#include <Rversion.h>
#include <dlfcn.h>
#include <unwind.h>

#include <algorithm>
#include <string_view>

#include "r/bindings.h"
#include "r/bridge.h"
#include "r/classes.h"

#if R_VERSION < R_Version(4, 3, 0)
extern "C" SEXP* R_PPStack;
extern "C" int R_PPStackTop;
#endif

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

// Before R 4.3, an operator between two classes that both have a method calls neither, and works on
// their bare numbers. So there our method has to stand aside for the other's. R shows the operands
// to nothing that runs in time, but it has protected them and their classes, which is where this
// looks. Later versions ask chooseOpsMethod(), and these routines do nothing.

// The protected value at this depth, or NULL.
SEXP protected_at([[maybe_unused]] int depth) {
#if R_VERSION < R_Version(4, 3, 0)
  if (depth >= 1 && depth <= R_PPStackTop && R_PPStack[R_PPStackTop - depth] != nullptr) {
    return R_PPStack[R_PPStackTop - depth];
  }
#endif
  return R_NilValue;
}

// While R looks up an array's method, the depth of the array's classes. It is 0 at other times.
int depth_of_own_classes() {
  constexpr int kDeepest = 16;
  for (int depth = 1; depth < kDeepest; ++depth) {
    if (is_array_class(protected_at(depth))) {
      return depth;
    }
  }
  return 0;
}

// The classes of the other operand, if it is an object of another kind, or else NULL.
SEXP other_operand_classes() {
  const int own = depth_of_own_classes();
  // Below are the left operand's classes, and above are the right one's or an empty name.
  for (SEXP other : {protected_at(own + 1), protected_at(own - 1)}) {
    if (own > 0 && TYPEOF(other) == STRSXP && XLENGTH(other) > 0 &&
        STRING_ELT(other, 0) != R_BlankString && !is_array_class(other)) {
      return other;
    }
  }
  return R_NilValue;
}
CUARRAY_EXPORT_PLAIN(other_operand_classes);

// Has the other class's method receive convert(array). The operands lie below both their classes.
void convert_own_operand(SEXP convert) {
  const int own = depth_of_own_classes();
  for (SEXP operands : {protected_at(own + 1), protected_at(own + 2)}) {
    if (own == 0 || TYPEOF(operands) != LISTSXP || Rf_length(operands) != 2) {
      continue;
    }
    for (SEXP cell : {operands, CDR(operands)}) {
      if (Rf_isVectorAtomic(CAR(cell)) != FALSE &&
          Rf_getAttrib(CAR(cell), R_ClassSymbol) == protected_at(own)) {
        SETCAR(cell, Rf_eval(PROTECT(Rf_lang2(convert, CAR(cell))), R_BaseEnv));
        UNPROTECT(1);
      }
    }
  }
}
CUARRAY_EXPORT_PLAIN(convert_own_operand);

// x's length, or NULL if `frame` is that of a function from the namespace `home`.
SEXP length_unless_asked_by(SEXP x, SEXP frame, SEXP home) {
  if (parent_of(frame) == home) {
    return R_NilValue;
  }
  return XLENGTH(x) > INT_MAX ? Rf_ScalarReal(static_cast<double>(XLENGTH(x)))
                              : Rf_ScalarInteger(static_cast<int>(XLENGTH(x)));
}
CUARRAY_EXPORT_PLAIN(length_unless_asked_by);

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
