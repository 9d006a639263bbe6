// Following assignments. R does them, unless they change a large array on the device.
#include <string>

#include "core/tape/tape.h"
#include "r/bindings.h"
#include "r/operands.h"
#include "r/scope.h"
#include "r/scope_code.h"
#include "r/scope_follow.h"
#include "r/scope_sight.h"
#include "r/scope_vectors.h"

namespace cuarray::r {
namespace {

// The value of a variable, or of a field within one. It is null for any other code.
SEXP value_at(SEXP path, SEXP env) {
  if (TYPEOF(path) == SYMSXP) {
    SEXP owner = owner_of(path, env);
    const Binding found = owner == nullptr ? Binding{} : binding_in(path, owner);
    return found.has_value() || (found.kind == Binding::delayed && !is_missing(path, owner))
               ? Rf_eval(path, owner)
               : nullptr;
  }
  // On the tape a list's element counts too, if its position takes no code to find.
  const bool is_field =
      TYPEOF(path) == LANGSXP &&
      (CAR(path) == R_DollarSymbol || (tape::is_open() && CAR(path) == R_Bracket2Symbol &&
                                       Rf_length(path) == 3 && TYPEOF(CADDR(path)) != LANGSXP));
  SEXP list = is_field ? value_at(CADR(path), env) : nullptr;
  return list != nullptr && TYPEOF(list) == VECSXP && !dispatches(R_DollarSymbol, list, env) &&
                 !dispatches(Rf_install("$<-"), list, env)
             ? Rf_eval(path, env)
             : nullptr;
}

// Whether `target <- value` has work for the device. R then need not change the target in place.
bool replaces_on_device(SEXP target, SEXP value, SEXP env) {
  SEXP head = CAR(target);
  if (TYPEOF(head) != SYMSXP || head == R_DollarSymbol ||
      (head == R_Bracket2Symbol && !is_recorded(value))) {
    return false;
  }
  SEXP x = value_at(CADR(target), env);
  const bool is_nested = x == nullptr && TYPEOF(CADR(target)) == LANGSXP &&
                         TYPEOF(CAR(CADR(target))) == SYMSXP && head == R_BracketSymbol;
  x = is_nested ? value_at(CADR(CADR(target)), env) : x;
  const bool takes_numbers =
      x != nullptr && (is_numbers(x) || (x == R_NilValue && head == R_BracketSymbol));
  if (takes_numbers && tape::is_open() &&
      (is_recorded(value) || sight_of(target, env) == Sight::large)) {
    return true;
  }
  if (x == nullptr || head == R_Bracket2Symbol || !is_large(x) ||
      dispatches(R_BracketSymbol, x, env) || dispatches(Rf_install("[<-"), x, env)) {
    return false;
  }
  if (is_only_on_device(x) || is_nested || head != R_BracketSymbol) {
    return is_only_on_device(x);
  }
  bool is_wanted = is_large(value);
  for (SEXP cell = CDDR(target); cell != R_NilValue; cell = CDR(cell)) {
    SEXP i = CAR(cell);
    const bool picks_one =
        TYPEOF(i) == LANGSXP && (CAR(i) == R_BracketSymbol || CAR(i) == R_Bracket2Symbol);
    is_wanted = is_wanted || (!picks_one && sight_of(i, env) == Sight::large);
  }
  return is_wanted;
}

SEXP assign_in_r(SEXP call, SEXP target, SEXP value, SEXP env) {
  SEXP copy = PROTECT(Rf_lang3(CAR(call), target, CADDR(call)));
  give_value(CDDR(copy), value);
  const bool runs_code = TYPEOF(target) == LANGSXP;
  SEXP result = leave_to_r(copy, runs_code ? target : R_NilValue, env,
                           runs_code ? "an assignment to part of an array" : nullptr);
  UNPROTECT(1);
  return result;
}

// Does f(x, ...) <- value as x <- `f<-`(x, ..., value).
void assign_by_parts(SEXP call, SEXP target, SEXP value, SEXP env) {
  SEXP setter = PROTECT(Rf_shallow_duplicate(target));
  SETCAR(setter, guarded([&] {
           const std::string name = std::string(CHAR(PRINTNAME(CAR(target)))) + "<-";
           return with_r([&] { return Rf_install(name.c_str()); });
         }));
  if (tape::is_open() && (CAR(target) == R_Bracket2Symbol || CAR(target) == R_BracketSymbol)) {
    SETCADR(setter, quoted(ask_r("assignable", Rf_list2(follow(CADR(target), env), CAR(target)))));
  }
  SEXP last = SETCDR(Rf_nthcdr(setter, Rf_length(setter) - 1), Rf_cons(quoted(value), R_NilValue));
  SET_TAG(last, Rf_install("value"));
  SEXP changed = PROTECT(follow(setter, env));
  SEXP inner = CADR(target);
  if (TYPEOF(inner) == LANGSXP && CAR(inner) != R_DollarSymbol) {
    assign_by_parts(call, inner, changed, env);
  } else {
    assign_in_r(call, inner, changed, env);
  }
  UNPROTECT(2);
}

SEXP root_of(SEXP target) { return TYPEOF(target) == LANGSXP ? root_of(CADR(target)) : target; }

}  // namespace

SEXP follow_assignment(SEXP call, SEXP primitive, SEXP env) {
  static SEXP outer_assignment = base_function("<<-");
  if (Rf_length(call) != 3 || TYPEOF(CAR(call)) == LANGSXP) {
    return Rf_eval(call, env);
  }
  SEXP target = CADR(call);
  SEXP value = PROTECT(follow(CADDR(call), env));
  SEXP root = root_of(target);
  const bool is_in_sight =
      TYPEOF(root) == SYMSXP && root != R_MissingArg &&
      (primitive != outer_assignment || R_existsVarInFrame(env, root) == FALSE);
  if (TYPEOF(target) != LANGSXP || !is_in_sight || !replaces_on_device(target, value, env)) {
    SEXP result = assign_in_r(call, target, value, env);
    UNPROTECT(1);
    return result;
  }
  assign_by_parts(call, target, value, env);
  set_visible(false);
  UNPROTECT(1);
  return value;
}

}  // namespace cuarray::r
