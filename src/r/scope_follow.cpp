// The evaluator's entry, and R's control flow.
#include "r/scope_follow.h"

#include <cstdint>
#include <unordered_map>
#include <utility>

#include "core/runtime/counters.h"
#include "core/runtime/fork.h"
#include "core/tape/tape.h"
#include "r/bindings.h"
#include "r/classes.h"
#include "r/operands.h"
#include "r/scope.h"
#include "r/scope_code.h"
#include "r/scope_sight.h"
#include "r/scope_tape.h"
#include "r/scope_vectors.h"

namespace cuarray::r {
namespace {

using Form = SEXP (*)(SEXP call, SEXP primitive, SEXP env);

// A followed call takes several times the stack of R's own, so deep recursion is left to R.
bool can_follow() {
  constexpr std::uintptr_t kMostStack = std::uintptr_t{3} << 19;
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  return scope().min_size > 0 && here + kMostStack > scope().stack_start && !in_forked_child();
}

SEXP follow_payload(SEXP /*call*/, SEXP /*op*/, SEXP arguments, SEXP env) {
  return follow(payload_of(arguments), env);
}

SEXP follow_brace(SEXP call, SEXP /*primitive*/, SEXP env) {
  const bool is_statement = std::exchange(scope().statement, nullptr) == call;
  SEXP value = R_NilValue;
  for (SEXP cell = CDR(call); cell != R_NilValue; cell = CDR(cell)) {
    value = (is_statement || CDR(cell) != R_NilValue ? follow_statement : follow)(CAR(cell), env);
  }
  return value;
}

// Has R finish a call whose first argument has this value. With `follows_rest`, R's choice among
// the others is followed.
SEXP finish_in_r(SEXP call, SEXP primitive, SEXP env, SEXP first, bool follows_rest) {
  PROTECT(first);
  SEXP copy = PROTECT(with_head(Rf_shallow_duplicate(call), primitive));
  give_value(CDR(copy), first);
  for (SEXP cell = CDDR(copy); follows_rest && cell != R_NilValue; cell = CDR(cell)) {
    SETCAR(cell, followed(CAR(cell)));
  }
  SEXP value = follows_rest ? Rf_eval(copy, env) : leave_to_r(copy, call, env, nullptr);
  UNPROTECT(2);
  return value;
}

SEXP follow_if(SEXP call, SEXP primitive, SEXP env) {
  const bool is_statement = std::exchange(scope().statement, nullptr) == call;
  SEXP condition = follow(CADR(call), env);
  if (is_recorded(condition)) {
    PROTECT(condition);
    SEXP chosen =
        ask_r("both_branches",
              Rf_list4(call, condition, env, Rf_ScalarLogical(static_cast<int>(is_statement))));
    UNPROTECT(1);
    if (chosen != R_NilValue) {
      return VECTOR_ELT(chosen, 0);
    }
  }
  const int truth = truth_of(condition);
  if (truth < 0) {
    return finish_in_r(call, primitive, env, condition, false);
  }
  if (truth == 0 && CDDDR(call) == R_NilValue) {
    set_visible(false);
    return R_NilValue;
  }
  return (is_statement ? follow_statement : follow)(truth == 1 ? CADDR(call) : CADDDR(call), env);
}

template <int Decisive>
SEXP follow_short_circuit(SEXP call, SEXP primitive, SEXP env) {
  SEXP first = PROTECT(follow(CADR(call), env));
  SEXP copy = PROTECT(with_head(Rf_shallow_duplicate(call), primitive));
  give_value(CDR(copy), first);
  if (truth_of(first) == 1 - Decisive && CDDR(call) != R_NilValue) {
    give_value(CDDR(copy), PROTECT(follow(CADDR(call), env)));
    UNPROTECT(1);
  }
  SEXP value = Rf_eval(copy, env);
  UNPROTECT(2);
  return value;
}

SEXP follow_switch(SEXP call, SEXP primitive, SEXP env) {
  if (CADR(call) == R_DotsSymbol) {
    return leave_to_r(call, call, env, nullptr);
  }
  SEXP choice = follow(CADR(call), env);
  const bool is_valid =
      Rf_isVectorAtomic(choice) != FALSE && XLENGTH(choice) == 1 && Rf_isObject(choice) == FALSE;
  return finish_in_r(call, primitive, env, choice, is_valid);
}

SEXP follow_return(SEXP call, SEXP primitive, SEXP env) {
  if (CDDR(call) != R_NilValue) {
    return Rf_eval(call, env);
  }
  // A stub keeps the value's visibility.
  SEXP value = Rf_eval(PROTECT(Rf_lang2(primitive, followed(CADR(call)))), env);
  UNPROTECT(1);
  return value;
}

// `$` and `@`, whose second argument is a name.
SEXP follow_field(SEXP call, SEXP primitive, SEXP env) {
  SEXP owner = PROTECT(follow(CADR(call), env));
  SEXP copy = PROTECT(with_head(Rf_shallow_duplicate(call), primitive));
  give_value(CDR(copy), owner);
  const bool runs_code = has_uploads() && dispatches(R_DollarSymbol, owner, env);
  SEXP value = leave_to_r(copy, runs_code ? quoted(owner) : R_NilValue, env, nullptr);
  UNPROTECT(2);
  return value;
}

// The special primitives that evaluate their arguments, and the builtins that call functions.
Form form_of(SEXP primitive) {
  static const auto& forms =
      *new std::unordered_map<SEXP, Form>{{base_function("{"), follow_brace},
                                          {base_function("if"), follow_if},
                                          {base_function("&&"), follow_short_circuit<0>},
                                          {base_function("||"), follow_short_circuit<1>},
                                          {base_function("switch"), follow_switch},
                                          {base_function("return"), follow_return},
                                          {base_function("$"), follow_field},
                                          {base_function("@"), follow_field},
                                          {base_function("<-"), follow_assignment},
                                          {base_function("="), follow_assignment},
                                          {base_function("<<-"), follow_assignment},
                                          {base_function("for"), follow_loop},
                                          {base_function("while"), follow_loop},
                                          {base_function("repeat"), follow_loop},
                                          {base_function("UseMethod"), follow_dispatch},
                                          {base_function("standardGeneric"), follow_dispatch},
                                          {base_function(".Internal"), follow_internal},
                                          {base_function("forceAndCall"), follow_forced_call},
                                          {base_function("[["), follow_primitive}};
  const auto found = forms.find(primitive);
  if (found != forms.end()) {
    return found->second;
  }
  const bool evaluates = TYPEOF(primitive) == BUILTINSXP || interception_of(primitive) != nullptr;
  return evaluates ? follow_primitive : nullptr;
}

// Makes the promise of an argument a followed one, and so for each argument that it only passes on.
void follow_promise(SEXP symbol, SEXP frame) {
  SEXP owner = owner_of(symbol, frame);
  const Binding promise = owner == nullptr ? Binding{} : binding_in(symbol, owner);
  if (promise.kind != Binding::delayed || R_BindingIsLocked(symbol, owner) != FALSE) {
    return;
  }
  if (TYPEOF(promise.value) == SYMSXP && promise.scope != owner) {
    follow_promise(promise.value, promise.scope);
  } else if (TYPEOF(promise.value) == LANGSXP) {
    SEXP call = PROTECT(Rf_lang5(Rf_install("delayedAssign"), R_NilValue, followed(promise.value),
                                 promise.scope, owner));
    SETCADR(call, Rf_ScalarString(PRINTNAME(symbol)));
    // delayedAssign() itself would take the stub's source.
    SETCAR(CDDR(call), quoted(CADDR(call)));
    Rf_eval(PROTECT(Rf_lang2(Rf_install(".Internal"), call)), R_BaseEnv);
    UNPROTECT(2);
  }
}
CUARRAY_EXPORT_PLAIN(follow_promise);

SEXP follow_code(SEXP code, SEXP env) {
  return with_r([&] { return follow(code, env); });
}
CUARRAY_EXPORT_PLAIN(follow_code);

// A profile shows only what takes this long.
constexpr double kShortestHostSeconds = 1e-4;

void log_host_work(SEXP call, const char* reason, const HostWork& work) {
  const double seconds = guarded([&] { return work.seconds(); });
  if (seconds >= kShortestHostSeconds) {
    SEXP values = PROTECT(Rf_list2(call, Rf_mkString(reason)));
    const double asked = seconds_now();
    ask_r("note_host_cause", values);
    profile().overhead += seconds_now() - asked;
    UNPROTECT(1);
    work.log(seconds);
  }
}

}  // namespace

int truth_of(SEXP value) {
  if (tape::is_open() && has_array_class(value) && TYPEOF(value) == LGLSXP && XLENGTH(value) == 1) {
    PROTECT(value);
    const int truth = LOGICAL_ELT(value, 0);
    UNPROTECT(1);
    return truth == NA_LOGICAL ? -1 : static_cast<int>(truth != 0);
  }
  if (!is_numbers(value) || TYPEOF(value) == CPLXSXP || XLENGTH(value) != 1 ||
      Rf_isObject(value) != FALSE) {
    return -1;
  }
  const int truth = Rf_asLogical(value);
  return truth == NA_LOGICAL ? -1 : static_cast<int>(truth != 0);
}

SEXP followed(SEXP code) {
  return TYPEOF(code) == LANGSXP ? new_stub(code, follow_payload, code) : code;
}

SEXP with_head(SEXP copy_of_call, SEXP function) {
  if (TYPEOF(CAR(copy_of_call)) == LANGSXP) {
    PROTECT(copy_of_call);
    give_value(copy_of_call, function);
    UNPROTECT(1);
  }
  return copy_of_call;
}

SEXP leave_to_r(SEXP work, SEXP source, SEXP env, const char* reason) {
  static SEXP internal = base_function(".Internal");
  static SEXP with_visible = Rf_install("withVisible");
  PROTECT(source);
  // Arguments that are followed may make uploads on the way.
  const auto guard_uploads = [&] {
    if (has_uploads() && source != R_NilValue && may_write_in_place(source, env)) {
      forget_uploads();
    }
  };
  guard_uploads();
  const bool is_timed = reason != nullptr && profile().active && !tape::is_open();
  const HostWork timed = is_timed ? guarded(HostWork::start) : HostWork{};
  // What comes after may run R code, which would make the value visible.
  SEXP asking = PROTECT(Rf_lang2(internal, Rf_lang2(with_visible, work)));
  SEXP outcome = PROTECT(Rf_eval(asking, env));
  guard_uploads();
  if (is_timed) {
    log_host_work(TYPEOF(work) == LANGSXP ? work : R_BytecodeExpr(work), reason, timed);
  }
  SEXP value = PROTECT(VECTOR_ELT(outcome, 0));
  SET_VECTOR_ELT(outcome, 0, R_NilValue);
  set_visible(Rf_asLogical(VECTOR_ELT(outcome, 1)) == TRUE);
  UNPROTECT(4);
  return value;
}

void set_visible(bool is_visible) {
  static SEXP invisible = kept(Rf_lang1(base_function("invisible")));
  Rf_eval(is_visible ? R_NilValue : invisible, R_BaseEnv);
}

SEXP follow_statement(SEXP code, SEXP env) {
  scope().statement = code;
  SEXP value = follow(code, env);
  scope().statement = nullptr;
  return value;
}

SEXP follow(SEXP code, SEXP env) {
  if (TYPEOF(code) != LANGSXP) {
    return Rf_eval(code, env);
  }
  if (!can_follow()) {
    return leave_to_r(code, code, env, nullptr);
  }
  if (tape::is_open() && is_guard(code)) {
    return Rf_eval(code, env);
  }
  ++scope().steps;
  if (SEXP result = intercept_closure(code, env)) {
    return result;
  }
  SEXP head = CAR(code);
  SEXP function = PROTECT(TYPEOF(head) == SYMSXP ? function_named(head, env) : follow(head, env));
  const Form form = Rf_isPrimitive(function) != FALSE ? form_of(function) : nullptr;
  SEXP value = nullptr;
  if (TYPEOF(function) == CLOSXP) {
    value = follow_closure(code, PROTECT(closure_for_tape(function, head)), env);
    UNPROTECT(1);
  } else if (form != nullptr && (CDR(code) != R_NilValue || form == follow_primitive)) {
    value = form(code, function, env);
  } else {
    value = Rf_eval(PROTECT(with_head(Rf_shallow_duplicate(code), function)), env);
    UNPROTECT(1);
  }
  UNPROTECT(1);
  return value;
}

}  // namespace cuarray::r
