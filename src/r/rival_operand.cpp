// Before R 4.3, an operator between two classes that both have a method calls neither, and works on
// their bare numbers. So there our method has to stand aside for the other's. R shows the operands
// to nothing that runs in time, but it has protected them and their classes, which is where this
// looks. Later versions ask chooseOpsMethod(), and these routines do nothing.
#include <Rversion.h>

#include "r/classes.h"

#if R_VERSION < R_Version(4, 3, 0)
extern "C" SEXP* R_PPStack;
extern "C" int R_PPStackTop;
#endif

namespace cuarray::r {
namespace {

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
SEXP rival_classes() {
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
CUARRAY_EXPORT_PLAIN(rival_classes);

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

}  // namespace
}  // namespace cuarray::r
