#include "r/bindings.h"

#include <Rversion.h>

namespace cuarray::r {
namespace {

#if R_VERSION < R_Version(4, 6, 0)
Binding describe(SEXP bound) {
  if (bound == R_MissingArg) {
    return {Binding::missing};
  }
  if (TYPEOF(bound) != PROMSXP) {
    return {Binding::plain, bound};
  }
  // An element of `...` that is passed on is a promise of a promise.
  while (PRVALUE(bound) == R_UnboundValue && TYPEOF(PRCODE(bound)) == PROMSXP) {
    bound = PRCODE(bound);
  }
  return PRVALUE(bound) == R_UnboundValue
             ? Binding{Binding::delayed, R_PromiseExpr(bound), PRENV(bound)}
             : Binding{Binding::forced, PRVALUE(bound)};
}
#endif

// The function that a call would reach if `scope` did not have one of that name, or else NULL.
SEXP function_behind(SEXP symbol, SEXP scope) { return function_named(symbol, parent_of(scope)); }
CUARRAY_EXPORT_PLAIN(function_behind);

// What a mask's active binding gives, at every call. `known` is list(symbol, scope, the function
// that was behind, its mask, and the function that looks again if that is no longer so).
SEXP current_mask(SEXP known) {
  SEXP symbol = VECTOR_ELT(known, 0);
  SEXP behind = parent_of(VECTOR_ELT(known, 1));
  // R's own search is the quickest, but is an error if it fails.
  const bool is_sure = R_existsVarInFrame(R_BaseEnv, symbol) != FALSE;
  if ((is_sure ? Rf_findFun(symbol, behind) : function_named(symbol, behind)) ==
      VECTOR_ELT(known, 2)) {
    return VECTOR_ELT(known, 3);
  }
  SEXP mask = Rf_eval(PROTECT(Rf_lang1(VECTOR_ELT(known, 4))), R_BaseEnv);
  UNPROTECT(1);
  return mask;
}
CUARRAY_EXPORT_PLAIN(current_mask);

CUARRAY_EXPORT_PLAIN(peek_variable);

}  // namespace

#if R_VERSION >= R_Version(4, 5, 0)
SEXP parent_of(SEXP scope) { return R_ParentEnv(scope); }
SEXP closure_formals(SEXP closure) { return R_ClosureFormals(closure); }
SEXP closure_scope(SEXP closure) { return R_ClosureEnv(closure); }
SEXP closure_code(SEXP closure) { return R_ClosureBody(closure); }
#else
SEXP parent_of(SEXP scope) { return ENCLOS(scope); }
SEXP closure_formals(SEXP closure) { return FORMALS(closure); }
SEXP closure_scope(SEXP closure) { return CLOENV(closure); }
SEXP closure_code(SEXP closure) { return BODY(closure); }
#endif

#if R_VERSION >= R_Version(4, 6, 0)
Binding binding_in(SEXP symbol, SEXP owner) {
  switch (R_GetBindingType(symbol, owner)) {
    case R_BindingTypeUnbound:
      break;
    case R_BindingTypeMissing:
      return {Binding::missing};
    case R_BindingTypeActive:
      return {Binding::active};
    case R_BindingTypeValue:
      return {Binding::plain, Rf_eval(symbol, owner)};
    case R_BindingTypeForced:
      return {Binding::forced, Rf_eval(symbol, owner)};
    case R_BindingTypeDelayed:
      return {Binding::delayed, R_DelayedBindingExpression(symbol, owner),
              R_DelayedBindingEnvironment(symbol, owner)};
  }
  return {};
}

Binding dot_binding(int k, SEXP owner) {
  if (R_DotsExist(owner) == FALSE || k >= R_DotsLength(owner)) {
    return {};
  }
  const R_DotType_t type = R_GetDotType(k + 1, owner);
  if (type == R_DotTypeDelayed) {
    return {Binding::delayed, R_DotDelayedExpression(k + 1, owner),
            R_DotDelayedEnvironment(k + 1, owner)};
  }
  return type == R_DotTypeMissing ? Binding{Binding::missing}
                                  : Binding{Binding::forced, R_DotsElt(k + 1, owner)};
}
#else
Binding binding_in(SEXP symbol, SEXP owner) {
  if (R_existsVarInFrame(owner, symbol) == FALSE) {
    return {};
  }
  return R_BindingIsActive(symbol, owner) != FALSE ? Binding{Binding::active}
                                                   : describe(Rf_findVarInFrame(owner, symbol));
}

Binding dot_binding(int k, SEXP owner) {
  SEXP dots = Rf_findVarInFrame(owner, R_DotsSymbol);
  if (TYPEOF(dots) != DOTSXP || k >= Rf_length(dots)) {
    return {};
  }
  return describe(CAR(Rf_nthcdr(dots, k)));
}
#endif

SEXP peek_variable(SEXP symbol, SEXP scope, bool is_function) {
  for (; (scope = owner_of(symbol, scope)) != nullptr; scope = parent_of(scope)) {
    const bool is_packaged =
        R_BindingIsLocked(symbol, scope) != FALSE || R_IsNamespaceEnv(scope) != FALSE;
    const Binding found =
        is_packaged ? Binding{Binding::plain, Rf_eval(symbol, scope)} : binding_in(symbol, scope);
    if (!found.has_value()) {
      return found.kind == Binding::delayed ? Rf_list2(found.value, found.scope) : R_NilValue;
    }
    if (!is_function || Rf_isFunction(found.value) != FALSE) {
      return Rf_list1(found.value);
    }
  }
  return R_NilValue;
}

SEXP owner_of(SEXP symbol, SEXP scope) {
  while (scope != R_EmptyEnv && R_existsVarInFrame(scope, symbol) == FALSE) {
    scope = parent_of(scope);
  }
  return scope == R_EmptyEnv ? nullptr : scope;
}

bool is_missing(SEXP code, SEXP env) {
  for (int depth = 0;
       TYPEOF(code) == SYMSXP && code != R_MissingArg && code != R_DotsSymbol && depth < 100;
       ++depth) {
    const Binding found = binding_in(code, env);
    if (found.kind != Binding::delayed) {
      return found.kind == Binding::missing;
    }
    code = found.value;
    env = found.scope;
  }
  return code == R_MissingArg;
}

SEXP function_named(SEXP symbol, SEXP scope) {
  for (; (scope = owner_of(symbol, scope)) != nullptr; scope = parent_of(scope)) {
    if (SEXP value = Rf_eval(symbol, scope); Rf_isFunction(value) != FALSE) {
      return value;
    }
  }
  return R_NilValue;
}

}  // namespace cuarray::r
