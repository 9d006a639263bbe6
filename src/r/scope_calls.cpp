// Following calls of closures: plain ones, methods, and those that R's own routines call.
#include <new>

#include "core/tape/tape.h"
#include "r/bindings.h"
#include "r/scope.h"
#include "r/scope_code.h"
#include "r/scope_follow.h"
#include "r/scope_sites.h"
#include "r/scope_vectors.h"

namespace cuarray::r {
namespace {

// R tells an S4 method what it is, and callNextMethod() would keep that in the generic's table.
void show_original_method(SEXP method, SEXP frame) {
  static SEXP running = Rf_install(".Method");
  static SEXP generic = Rf_install(".Generic");
  if (R_existsVarInFrame(frame, running) != FALSE ||
      (R_existsVarInFrame(frame, generic) != FALSE &&
       Rf_inherits(method, "MethodDefinition") != FALSE)) {
    Rf_defineVar(running, method, frame);
  }
}

// The payload is a cell with the original closure, and then the formals of its copy.
SEXP follow_body(SEXP /*call*/, SEXP /*op*/, SEXP arguments, SEXP frame) {
  undo_injection();
  SEXP closure = CAR(payload_of(arguments));
  // R has made the promises of the defaults, so formals() can have the code back.
  SEXP original = closure_formals(closure);
  for (SEXP cell = CDR(payload_of(arguments)); cell != original; cell = CDR(cell)) {
    SETCAR(cell, CAR(original));
    original = CDR(original);
  }
  if (Rf_isS4(closure) != FALSE) {
    show_original_method(closure, frame);
  }
  return scope().min_size > 0 ? follow(closure_body(closure), frame)
                              : Rf_eval(closure_code(closure), frame);
}

// A closure for one call.
SEXP followed_copy(SEXP closure, bool follows_defaults) {
  SEXP payload = PROTECT(Rf_cons(closure, closure_formals(closure)));
  if (follows_defaults) {
    SEXP formals = SETCDR(payload, Rf_shallow_duplicate(closure_formals(closure)));
    for (SEXP cell = formals; cell != R_NilValue; cell = CDR(cell)) {
      SETCAR(cell, followed(CAR(cell)));
    }
  }
  SEXP copy = with_stub_body(closure, CDR(payload), follow_body, payload);
  UNPROTECT(1);
  return copy;
}

enum Callback : std::uint8_t { kClosure, kSite, kSymbol, kFrame, kCallbackFields };

SEXP follow_callback(SEXP /*call*/, SEXP /*op*/, SEXP arguments, SEXP frame) {
  SEXP callback = payload_of(arguments);
  SEXP closure = VECTOR_ELT(callback, kClosure);
  if (scope().min_size > 0 && reinterpret_cast<Site*>(RAW(VECTOR_ELT(callback, kSite)))->begin()) {
    return follow(closure_body(closure), frame);
  }
  if (SEXP home = VECTOR_ELT(callback, kFrame); home != R_NilValue) {
    Rf_defineVar(VECTOR_ELT(callback, kSymbol), closure, home);
  }
  return leave_to_r(closure_code(closure), closure_body(closure), frame, nullptr);
}

bool is_debugged(SEXP closure) {
  static SEXP internal = base_function(".Internal");
  SEXP call = PROTECT(Rf_lang2(internal, Rf_lang2(Rf_install("isdebugged"), closure)));
  const bool debugged = Rf_asLogical(Rf_eval(call, R_BaseEnv)) == TRUE;
  UNPROTECT(1);
  return debugged;
}

// With nothing in sight, only the user's own code and the functions that it calls itself are worth
// a look: they may read or simulate large data.
bool is_worth_entering(SEXP closure, Sight sight, SEXP env) {
  // Whatever a package makes as it loads stays in its namespace, which is no place for our vectors.
  static SEXP loader = base_function("loadNamespace");
  const Author author = author_of(closure_scope(closure));
  const bool is_promising =
      sight != Sight::nothing || author == Author::user || author_of(env) == Author::user ||
      is_evaluator(closure) || tape::draws_for_slices() ||
      (scope().moves_all_fits && interception_of(closure_body(closure)) != nullptr);
  return is_promising && author != Author::cuarray && closure != loader && !is_debugged(closure);
}

SEXP running_function(SEXP frame) {
  static SEXP call = kept(Rf_lang1(base_function("sys.function")));
  return Rf_eval(call, frame);
}

bool can_enter(SEXP method) {
  return TYPEOF(method) == CLOSXP && author_of(closure_scope(method)) != Author::cuarray &&
         !is_debugged(method);
}

// `finder` gives list(name, method, where) for the method that dispatch is likely to choose. A
// wrong guess only means that the method is not followed.
void inject_method(const char* finder, SEXP values) {
  SEXP found = PROTECT(ask_r(finder, values));
  SEXP method = found == R_NilValue ? R_NilValue : VECTOR_ELT(found, 1);
  if (TYPEOF(method) != CLOSXP) {
    forget_uploads();
  } else if (can_enter(method)) {
    inject(VECTOR_ELT(found, 0), PROTECT(followed_copy(method, true)), VECTOR_ELT(found, 2));
    UNPROTECT(1);
  }
  UNPROTECT(1);
}

// An error in the object must name the generic's call, and so cannot wait for the method's finder.
void force_object(SEXP generic, SEXP frame) {
  static SEXP missing = base_function("missing");
  static SEXP first_dot = Rf_install("..1");
  SEXP formals = closure_formals(generic);
  if (formals == R_NilValue || R_existsVarInFrame(frame, TAG(formals)) == FALSE) {
    return;
  }
  SEXP symbol = TAG(formals) == R_DotsSymbol ? first_dot : TAG(formals);
  if (Rf_asLogical(Rf_eval(PROTECT(Rf_lang2(missing, symbol)), frame)) == FALSE) {
    Rf_eval(symbol, frame);
  }
  UNPROTECT(1);
}

// The payload is a cell with the value of an argument that has been forced early.
SEXP known_value(SEXP /*call*/, SEXP /*op*/, SEXP arguments, SEXP env) {
  return Rf_eval(quoted(CAR(payload_of(arguments))), env);
}

// The first `forced` arguments are evaluated before the call.
SEXP call_closure(SEXP call, SEXP closure, SEXP env, int forced) {
  static SEXP next_method = base_function("NextMethod");
  const Sight sight = sight_of(call, env);
  Site site(call, closure, sight);
  const bool is_followed = site.begin();
  if (!is_followed && forced == 0) {
    SEXP copy = PROTECT(with_head(Rf_shallow_duplicate(call), closure));
    SEXP value = leave_to_r(copy, Rf_lcons(closure, CDR(call)), env, "too little work on arrays");
    UNPROTECT(1);
    return value;
  }
  SEXP arguments = PROTECT(Rf_shallow_duplicate(CDR(call)));
  for (SEXP cell = arguments; cell != R_NilValue; cell = CDR(cell)) {
    if (forced-- > 0 && CAR(cell) != R_DotsSymbol && CAR(cell) != R_MissingArg) {
      SEXP value = PROTECT(Rf_list1(follow(CAR(cell), env)));
      SETCAR(cell, new_stub(CAR(cell), known_value, value));
      UNPROTECT(1);
    } else {
      SETCAR(cell, followed(CAR(cell)));
    }
  }
  const bool enters =
      is_followed && closure != next_method && is_worth_entering(closure, sight, env);
  if (closure == next_method) {
    inject_method("next_s3_method", Rf_list2(env, running_function(env)));
  }
  SEXP code = PROTECT(call_code(call, enters ? followed_copy(closure, true) : closure, arguments));
  const bool is_ours = author_of(closure_scope(closure)) == Author::cuarray;
  SEXP value =
      enters || is_ours || closure == next_method
          ? Rf_eval(code, env)
          : leave_to_r(code, Rf_lcons(closure, CDR(call)), env, "no large array in its arguments");
  site.finish();
  UNPROTECT(2);
  return value;
}

// The code of eval(), which is an expression vector's elements or else one call.
SEXP followed_expression(SEXP code) {
  if (TYPEOF(code) != EXPRSXP) {
    return followed(code);
  }
  SEXP all = PROTECT(Rf_shallow_duplicate(code));
  for (R_xlen_t k = 0; k < XLENGTH(all); ++k) {
    SET_VECTOR_ELT(all, k, followed(VECTOR_ELT(all, k)));
  }
  UNPROTECT(1);
  return all;
}

SEXP follow_eval(SEXP call, SEXP env) {
  SEXP code = PROTECT(Rf_eval(CADR(CADR(call)), env));
  // A script's next statement may be the one that matters, however many came before.
  scope().gains += static_cast<int>(is_new_code(code));
  SEXP inner = PROTECT(Rf_shallow_duplicate(CADR(call)));
  give_value(CDR(inner), PROTECT(followed_expression(code)));
  SEXP value = Rf_eval(PROTECT(Rf_lang2(CAR(call), inner)), env);
  UNPROTECT(4);
  return value;
}

template <class Test>
bool any_element(SEXP list, Test test) {
  const R_xlen_t count = TYPEOF(list) == VECSXP ? XLENGTH(list) : 0;
  for (R_xlen_t k = 0; k < count; ++k) {
    if (test(VECTOR_ELT(list, k))) {
      return true;
    }
  }
  return false;
}

// Whether lapply() or mapply() in this frame is to call a primitive of the table on a large array.
bool maps_over_arrays(SEXP primitive, SEXP frame) {
  if (interception_of(primitive) == nullptr) {
    return false;
  }
  const auto has_large = [](SEXP list) { return any_element(list, is_large); };
  const Binding items = binding_in(Rf_install("X"), frame);
  return items.has_value() ? has_large(items.value)
                           : any_element(binding_in(Rf_install("dots"), frame).value, has_large);
}

SEXP follow_do_call(SEXP call, SEXP env) {
  SEXP built = PROTECT(ask_r("call_to_be_done", Rf_list1(env)));
  SEXP value = built == R_NilValue ? leave_to_r(call, call, env, nullptr)
                                   : follow(VECTOR_ELT(built, 0), VECTOR_ELT(built, 1));
  UNPROTECT(1);
  return value;
}

}  // namespace

SEXP followed_callback(SEXP closure, SEXP symbol, SEXP frame) {
  if (author_of(closure_scope(closure)) == Author::cuarray || is_debugged(closure)) {
    return closure;
  }
  SEXP callback = PROTECT(Rf_allocVector(VECSXP, kCallbackFields));
  SET_VECTOR_ELT(callback, kClosure, closure);
  SET_VECTOR_ELT(callback, kSite, Rf_allocVector(RAWSXP, sizeof(Site)));
  SET_VECTOR_ELT(callback, kSymbol, symbol);
  SET_VECTOR_ELT(callback, kFrame, frame);
  const Sight sight = frame == R_NilValue ? Sight::large : sight_of(Rf_install("X"), frame);
  new (RAW(VECTOR_ELT(callback, kSite))) Site(symbol, closure, sight);
  SEXP copy = with_stub_body(closure, closure_formals(closure), follow_callback, callback);
  UNPROTECT(1);
  return copy;
}

bool inject_primitive_method(SEXP name, SEXP values, SEXP rest, SEXP env) {
  // Finding a method takes as long as this many steps.
  constexpr int kStepsPerSearch = 50;
  scope().steps += kStepsPerSearch;
  SEXP found = PROTECT(ask_r("primitive_method", Rf_list4(name, values, rest, env)));
  SEXP method = found == R_NilValue ? R_NilValue : VECTOR_ELT(found, 1);
  // R's own, as for dates and factors, make one light pass, which would not repay a transfer.
  const bool enters = can_enter(method) && author_of(closure_scope(method)) != Author::r;
  if (enters) {
    // An operator compares the methods of its operands, formals included.
    inject(VECTOR_ELT(found, 0), PROTECT(followed_copy(method, false)), VECTOR_ELT(found, 2));
    UNPROTECT(1);
  }
  UNPROTECT(1);
  return enters;
}

bool inject_next_s4_method(SEXP frame) {
  static SEXP symbol = Rf_install(".nextMethod");
  SEXP method = TYPEOF(frame) == ENVSXP ? binding_in(symbol, frame).value : R_NilValue;
  const bool enters = can_enter(method);
  if (enters) {
    inject(symbol, PROTECT(followed_copy(method, true)), frame);
    UNPROTECT(1);
  }
  return enters;
}

SEXP follow_closure(SEXP call, SEXP closure, SEXP env) {
  return call_closure(call, closure, env, 0);
}

SEXP follow_forced_call(SEXP call, SEXP /*primitive*/, SEXP env) {
  if (Rf_length(call) < 3 || Rf_isNumeric(CADR(call)) == FALSE || TYPEOF(CADDR(call)) != SYMSXP) {
    return leave_to_r(call, call, env, nullptr);
  }
  SEXP inner = PROTECT(Rf_lcons(CADDR(call), CDDDR(call)));
  SEXP function = PROTECT(function_named(CAR(inner), env));
  SEXP value = TYPEOF(function) == CLOSXP
                   ? call_closure(inner, function, env, Rf_asInteger(CADR(call)))
                   : follow(inner, env);
  UNPROTECT(2);
  return value;
}

SEXP follow_dispatch(SEXP call, SEXP primitive, SEXP env) {
  static SEXP caller = kept(Rf_lang1(base_function("parent.frame")));
  const bool is_s4 = TYPEOF(primitive) == BUILTINSXP;
  SEXP copy = PROTECT(Rf_shallow_duplicate(call));
  // UseMethod() may be told what to dispatch on.
  const bool has_object = !is_s4 && CDDR(call) != R_NilValue;
  SEXP object = PROTECT(has_object ? Rf_list1(follow(CADDR(call), env)) : R_NilValue);
  if (has_object) {
    give_value(CDDR(copy), CAR(object));
  }
  if (TYPEOF(CADR(call)) == STRSXP) {
    SEXP generic = PROTECT(running_function(env));
    SEXP from = PROTECT(Rf_eval(caller, env));
    if (!is_s4 && !has_object && TYPEOF(generic) == CLOSXP) {
      force_object(generic, env);
    }
    inject_method(is_s4 ? "s4_method" : "s3_method",
                  Rf_list5(CADR(call), generic, env, from, object));
    UNPROTECT(2);
  } else {
    forget_uploads();
  }
  SEXP value = Rf_eval(copy, env);
  undo_injection();
  UNPROTECT(2);
  return value;
}

SEXP follow_internal(SEXP call, SEXP /*primitive*/, SEXP env) {
  static SEXP function = Rf_install("FUN");
  SEXP name = TYPEOF(CADR(call)) == LANGSXP ? CAR(CADR(call)) : R_NilValue;
  const auto is = [name](const char* text) { return name == Rf_install(text); };
  if (is("eval")) {
    return follow_eval(call, env);
  }
  if (is("do.call")) {
    return follow_do_call(call, env);
  }
  const Binding applied = binding_in(function, env);
  const bool applies = (is("lapply") || is("vapply") || is("mapply") || is("eapply")) &&
                       applied.kind == Binding::plain;
  if (applies && (TYPEOF(applied.value) == CLOSXP || maps_over_arrays(applied.value, env))) {
    SEXP original = PROTECT(applied.value);
    SEXP closure =
        PROTECT(TYPEOF(original) == CLOSXP ? original : ask_r("as_closure", Rf_list1(original)));
    Rf_defineVar(function, PROTECT(followed_callback(closure, function, env)), env);
    SEXP value = PROTECT(leave_to_r(call, R_NilValue, env, "too little work on arrays"));
    Rf_defineVar(function, original, env);
    UNPROTECT(4);
    return value;
  }
  const bool runs_code = is("rapply") || is("Recall");
  return leave_to_r(call, runs_code ? CADR(call) : R_NilValue, env, "no method on the device");
}

}  // namespace cuarray::r
