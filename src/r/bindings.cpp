// Routines that look at R's variables without changing them.
#include <Rversion.h>

#include "r/bridge.h"

namespace cuarray::r {
namespace {

SEXP parent_of(SEXP scope) {
#if R_VERSION >= R_Version(4, 5, 0)
  return R_ParentEnv(scope);
#else
  return ENCLOS(scope);
#endif
}

// The first environment that has the variable, from `scope` outwards, or null.
SEXP owner_of(SEXP symbol, SEXP scope) {
  while (scope != R_EmptyEnv && R_existsVarInFrame(scope, symbol) == FALSE) {
    scope = parent_of(scope);
  }
  return scope == R_EmptyEnv ? nullptr : scope;
}

// The function that a call would reach if `scope` did not have one of that name, or else NULL.
SEXP function_behind(SEXP symbol, SEXP scope) {
  while ((scope = owner_of(symbol, parent_of(scope))) != nullptr) {
    if (SEXP value = Rf_eval(symbol, scope); Rf_isFunction(value) != FALSE) {
      return value;
    }
  }
  return R_NilValue;
}
CUARRAY_EXPORT_PLAIN(function_behind);

// Masks ask this at every call, so it is one routine.
bool is_still_behind(SEXP function, SEXP symbol, SEXP scope) {
  return function_behind(symbol, scope) == function;
}
CUARRAY_EXPORT_PLAIN(is_still_behind);

// A variable of the frame `owner`, as list(value) or, for a promise that nothing has forced, as
// list(code, scope). It is NULL for a missing argument or an active binding.
SEXP binding_in(SEXP symbol, SEXP owner) {
#if R_VERSION >= R_Version(4, 6, 0)
  const R_BindingType_t type = R_GetBindingType(symbol, owner);
  if (type == R_BindingTypeMissing || type == R_BindingTypeActive) {
    return R_NilValue;
  }
  if (type == R_BindingTypeDelayed) {
    return Rf_list2(R_DelayedBindingExpression(symbol, owner),
                    R_DelayedBindingEnvironment(symbol, owner));
  }
#else
  SEXP bound =
      R_BindingIsActive(symbol, owner) != FALSE ? R_MissingArg : Rf_findVarInFrame(owner, symbol);
  if (bound == R_MissingArg) {
    return R_NilValue;
  }
  if (TYPEOF(bound) == PROMSXP && PRVALUE(bound) == R_UnboundValue) {
    return Rf_list2(R_PromiseExpr(bound), PRENV(bound));
  }
#endif
  return Rf_list1(Rf_eval(symbol, owner));
}

// The same for the variable that code in `scope` would find. A function is looked for as a call
// does. A package's variables, which it loads by promises, are simply fetched.
SEXP peek_variable(SEXP symbol, SEXP scope, bool is_function) {
  for (; (scope = owner_of(symbol, scope)) != nullptr; scope = parent_of(scope)) {
    const bool is_packaged =
        R_BindingIsLocked(symbol, scope) != FALSE || R_IsNamespaceEnv(scope) != FALSE;
    SEXP found = is_packaged ? Rf_list1(Rf_eval(symbol, scope)) : binding_in(symbol, scope);
    if (!is_function || Rf_length(found) != 1 || Rf_isFunction(CAR(found)) != FALSE) {
      return found;
    }
  }
  return R_NilValue;
}
CUARRAY_EXPORT_PLAIN(peek_variable);

}  // namespace
}  // namespace cuarray::r
