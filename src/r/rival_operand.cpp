// Before R 4.3, an operator between two classes that both have a method calls neither, and works on
// their bare numbers. So there our method has to stand aside for the other's. R shows the operands
// to nothing that runs in time, but it has protected their classes, which is where this looks.
#include <Rversion.h>

#include <algorithm>

#include "r/classes.h"

#if R_VERSION < R_Version(4, 3, 0)
extern "C" SEXP* R_PPStack;
extern "C" int R_PPStackTop;
#endif

namespace cuarray::r {
namespace {

// While R looks up an array's method, the classes of another object beside it, or else NULL.
SEXP rival_classes() {
#if R_VERSION < R_Version(4, 3, 0)
  constexpr int kDeepestEntry = 16;
  const auto is_text = [](SEXP x) { return x != nullptr && TYPEOF(x) == STRSXP; };
  for (int own = R_PPStackTop - 2; own > std::max(R_PPStackTop - kDeepestEntry, 0); --own) {
    if (is_text(R_PPStack[own]) && is_array_class(R_PPStack[own])) {
      // Below is the left operand's class, and above is the right one's or the name of a group.
      for (SEXP other : {R_PPStack[own - 1], R_PPStack[own + 1]}) {
        if (is_text(other) && XLENGTH(other) > 0 && STRING_ELT(other, 0) != R_BlankString &&
            !is_array_class(other)) {
          return other;
        }
      }
      break;
    }
  }
#endif
  return R_NilValue;
}
CUARRAY_EXPORT_PLAIN(rival_classes);

}  // namespace
}  // namespace cuarray::r
