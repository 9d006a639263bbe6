#include "r/scope_tape.h"

#include <algorithm>
#include <array>

#include "core/tape/tape.h"
#include "r/bindings.h"
#include "r/classes.h"
#include "r/operands.h"
#include "r/scope.h"

namespace cuarray::r {

SEXP prepare_for_tape(SEXP name, SEXP values) {
  static const std::array kObservers{
      R_ClassSymbol,           Rf_install("oldClass"),   Rf_install(".class2"),
      Rf_install("is.object"), Rf_install("attributes"), Rf_install("attr")};
  static SEXP unclass = Rf_install("unclass");
  SEXP x = VECTOR_ELT(values, 0);
  if (!tape::is_open() || !is_operand(x)) {
    return nullptr;
  }
  // R's own `[[` would take a recorded subscript off the tape.
  if (name == R_Bracket2Symbol && is_recorded(VECTOR_ELT(values, XLENGTH(values) - 1))) {
    SET_VECTOR_ELT(values, 0, ask_r("as_gpu", Rf_list1(x)));
  } else if (has_array_class(x) && std::count(kObservers.begin(), kObservers.end(), name) > 0) {
    SET_VECTOR_ELT(values, 0, Rf_eval(PROTECT(Rf_lang2(unclass, x)), R_BaseEnv));
    UNPROTECT(1);
  }
  return name == unclass && has_array_class(x) ? x : nullptr;
}

SEXP closure_for_tape(SEXP closure, SEXP head) {
  static SEXP vapply = base_function("vapply");
  const bool may_have_stand_in = tape::is_open() && TYPEOF(head) == SYMSXP &&
                                 ((closure == vapply && head == Rf_install("vapply")) ||
                                  author_of(closure_scope(closure)) == Author::cuarray);
  return may_have_stand_in ? ask_r("stand_in_for", Rf_list2(closure, head)) : closure;
}

}  // namespace cuarray::r
