// Where followed code meets the device: primitives, and R's own closures.
#include <algorithm>
#include <cctype>

#include <Rversion.h>

#include "core/tape/tape.h"
#include "r/altrep.h"
#include "r/bindings.h"
#include "r/operands.h"
#include "r/scope.h"
#include "r/scope_code.h"
#include "r/scope_follow.h"
#include "r/scope_sight.h"
#include "r/scope_sites.h"
#include "r/scope_tape.h"
#include "r/scope_vectors.h"

namespace cuarray::r {
namespace {

// A small operation on the device takes as long as this many steps.
constexpr int kStepsPerSmallOperation = 100;
// R does this many elements in the time of a launch, so fewer are no gain whatever the option says.
constexpr double kFewestGainful = 1 << 14;

// R gives list(result, size), or NULL if the call is too small, or FALSE if the device tried and
// failed, or the size if R's rounding is wanted. That lasts only a while, so it counts as a gain.
SEXP offer(const char* taker, SEXP values, bool is_small) {
  SEXP answer = ask_r(taker, values);
  if (answer == R_NilValue) {
    return nullptr;
  }
  const bool is_done = TYPEOF(answer) == VECSXP;
  const double size = Rf_asReal(is_done ? VECTOR_ELT(answer, 1) : answer);
  scope().has_met_arrays = true;
  scope().gains += static_cast<int>(!is_small && size >= kFewestGainful);
  if (!is_done) {
    ++scope().declines;
    return nullptr;
  }
  scope().steps += kStepsPerSmallOperation;
  SEXP result = VECTOR_ELT(answer, 0);
  SET_VECTOR_ELT(answer, 0, R_NilValue);
  set_visible(true);
  return result;
}

// About how many elements these subscripts select.
double selected_count(SEXP x, SEXP subscripts) {
  SEXP dim = Rf_getAttrib(x, R_DimSymbol);
  int rank = 0;
  for (SEXP cell = subscripts; cell != R_NilValue; cell = CDR(cell)) {
    rank += static_cast<int>(TAG(cell) == R_NilValue);
  }
  double count = 1;
  for (int k = 0; k < rank; ++k, subscripts = CDR(subscripts)) {
    SEXP i = CAR(subscripts);
    const bool excludes = (TYPEOF(i) == INTSXP || TYPEOF(i) == REALSXP) && XLENGTH(i) > 0 &&
                          find_own_vector(i) == nullptr && Rf_asReal(i) < 0;
    const R_xlen_t extent = rank > 1 && rank == Rf_length(dim) ? INTEGER(dim)[k] : XLENGTH(x);
    const bool spans = i == R_MissingArg || TYPEOF(i) == LGLSXP || excludes;
    count *= static_cast<double>(spans ? extent : Rf_xlength(i));
  }
  return count;
}

bool any_of_values(SEXP values, bool (*test)(SEXP)) {
  for (SEXP cell = values; cell != R_NilValue; cell = CDR(cell)) {
    if (test(CAR(cell))) {
      return true;
    }
  }
  return false;
}

bool is_seed(SEXP x) { return is_numbers(x) && sight_of(x, R_EmptyEnv) != Sight::nothing; }

// `values` is a pairlist with the call's tags.
SEXP offer_primitive(const Interception& row, SEXP values) {
  bool is_small = false;
  bool is_wanted = any_of_values(values, row.trigger == Interception::seed ? is_seed : is_large);
  if (row.trigger == Interception::subscripts) {
    SEXP x = CAR(values);
    if (!is_numbers(x)) {
      return nullptr;
    }
    const double count = selected_count(x, CDR(values));
    is_wanted = row.name == R_BracketSymbol
                    ? count >= scope().min_size || (is_only_on_device(x) && takes_small_read(x))
                    : is_large(x);
    is_wanted = is_wanted || any_of_values(values, is_recorded);
    is_small = count < kFewestGainful;
  }
  return is_wanted ? offer("primitive_on_device", Rf_list2(row.name, values), is_small) : nullptr;
}

// The values of a call's cells with `...` spliced in.
SEXP spliced(SEXP call, SEXP values) {
  SEXP all = PROTECT(Rf_cons(R_NilValue, R_NilValue));
  SEXP last = all;
  const auto append = [&last](SEXP value, SEXP tag) {
    last = SETCDR(last, Rf_cons(value, R_NilValue));
    SET_TAG(last, tag);
  };
  for (R_xlen_t k = 0; (call = CDR(call)) != R_NilValue; ++k) {
    SEXP value = VECTOR_ELT(values, k);
    if (CAR(call) != R_DotsSymbol) {
      append(value, TAG(call));
      continue;
    }
    SEXP names = Rf_getAttrib(value, R_NamesSymbol);
    for (R_xlen_t j = 0; j < XLENGTH(value); ++j) {
      const bool is_named = names != R_NilValue && STRING_ELT(names, j) != R_BlankString;
      append(VECTOR_ELT(value, j), is_named ? Rf_installTrChar(STRING_ELT(names, j)) : R_NilValue);
    }
  }
  UNPROTECT(1);
  return CDR(all);
}

// A reference that stayed would make a value's next change copy it.
void release(SEXP values) {
  for (R_xlen_t k = 0; TYPEOF(values) == VECSXP && k < XLENGTH(values); ++k) {
    SET_VECTOR_ELT(values, k, R_NilValue);
  }
  for (SEXP cell = values; TYPEOF(cell) == LISTSXP; cell = CDR(cell)) {
    SETCAR(cell, R_NilValue);
  }
}

bool has_missing_dots(SEXP env) {
  SEXP owner = owner_of(R_DotsSymbol, env);
  for (int k = 0; owner != nullptr; ++k) {
    const Binding dot = dot_binding(k, owner);
    if (dot.kind == Binding::absent) {
      return false;
    }
    if (dot.kind == Binding::missing ||
        (dot.kind == Binding::delayed && is_missing(dot.value, dot.scope))) {
      break;
    }
  }
  return true;
}

// Fills `values` in order, and gives how many it did. It stops where R would do something else: at
// an object whose method may not evaluate the rest, or at an error.
int evaluate_arguments(SEXP call, SEXP primitive, SEXP name, SEXP env, SEXP values) {
  static SEXP all_dots = kept(Rf_lang2(base_function("list"), R_DotsSymbol));
  const bool is_special = TYPEOF(primitive) == SPECIALSXP;
  int count = 0;
  for (SEXP cell = CDR(call); cell != R_NilValue; cell = CDR(cell)) {
    const bool is_dots = CAR(cell) == R_DotsSymbol;
    const bool is_empty = is_dots ? has_missing_dots(env) : is_missing(CAR(cell), env);
    if ((is_empty && (is_dots || !is_special)) || (is_dots && is_special && count == 0)) {
      break;
    }
    SEXP value = is_dots    ? Rf_eval(all_dots, env)
                 : is_empty ? R_MissingArg
                            : follow(CAR(cell), env);
    SET_VECTOR_ELT(values, count++, value);
    if (is_special && count == 1 && dispatches(name, value, env)) {
      break;
    }
  }
  return count;
}

bool has_method(SEXP name, SEXP values, SEXP env) {
  // Before R 4.3, only S4 methods.
  const bool takes_s3 = R_VERSION >= R_Version(4, 3, 0) || name != Rf_install("%*%");
  const bool is_subscript = CHAR(PRINTNAME(name))[0] == '[';
  for (int k = 0; values != R_NilValue && k < (is_subscript ? 1 : 2); ++k, values = CDR(values)) {
    if (takes_s3 ? dispatches(name, CAR(values), env) : Rf_isS4(CAR(values)) != FALSE) {
      // Only operators look at their second argument, and the rest then have no method for it.
      return k == 0 || Rf_inherits(CAR(values), "gpuArray") == FALSE ||
             std::isalpha(CHAR(PRINTNAME(name))[0]) == 0;
    }
  }
  return false;
}

// The routines of stats, such as its optimisers, only call the closures that they are given. Others
// may keep or change them, and get the originals. nlminb() passes a call of its objective.
void follow_callbacks(SEXP values, SEXP env) {
  static SEXP stats = kept(R_FindNamespace(Rf_ScalarString(PRINTNAME(Rf_install("stats")))));
  for (R_xlen_t k = 0; k < XLENGTH(values) && Rf_topenv(R_NilValue, env) == stats; ++k) {
    SEXP value = VECTOR_ELT(values, k);
    if (TYPEOF(value) == CLOSXP &&
        sight_of(closure_body(value), closure_scope(value)) == Sight::large) {
      SET_VECTOR_ELT(values, k, followed_callback(value, R_NilValue, R_NilValue));
    } else if (TYPEOF(value) == LANGSXP && CAR(value) == Rf_install("objective")) {
      SET_VECTOR_ELT(values, k, followed(value));
    }
  }
}

// A copy of the call, whose first `count` cells give these values.
SEXP with_values(SEXP call, SEXP primitive, SEXP values, int count) {
  SEXP copy = PROTECT(with_head(Rf_shallow_duplicate(call), primitive));
  SEXP cell = CDR(copy);
  for (int k = 0; k < count; ++k, cell = CDR(cell)) {
    const int type = TYPEOF(CAR(cell));
    if (CAR(cell) == R_DotsSymbol) {
      release(VECTOR_ELT(values, k));
    } else if ((type == LANGSXP || type == SYMSXP) && VECTOR_ELT(values, k) != R_MissingArg) {
      give_value(cell, VECTOR_ELT(values, k));
    }
  }
  UNPROTECT(1);
  return copy;
}

// Has R finish a call that is to start a followed method, which minds the uploads itself.
SEXP call_injected(SEXP call, SEXP primitive, SEXP values, int count, SEXP env) {
  SEXP copy = PROTECT(with_values(call, primitive, values, count));
  release(values);
  SEXP rest = Rf_nthcdr(call, count + 1);
  SEXP source = rest == R_NilValue ? rest : Rf_lcons(R_BraceSymbol, rest);
  SEXP result = leave_to_r(copy, source, env, nullptr);
  if (undo_injection()) {
    forget_uploads();
  }
  UNPROTECT(1);
  return result;
}

// A primitive's call on an object that has something sizeable in it, or null if R is to do it all.
SEXP follow_method(SEXP call, SEXP primitive, SEXP name, SEXP values, int count, SEXP env) {
  bool has_object = false;
  for (int k = 0; k < std::min(count, 2); ++k) {
    SEXP x = VECTOR_ELT(values, k);
    has_object = has_object || (Rf_isObject(x) != FALSE && !has_class_of_r(x));
  }
  const Sight sight = has_object ? sight_of(values, env) : Sight::nothing;
  if (sight == Sight::nothing) {
    return nullptr;
  }
  Site site(call, R_NilValue, sight);
  if (!site.begin()) {
    return nullptr;
  }
  SEXP known = PROTECT(Rf_xlengthgets(values, count));
  const bool enters = inject_primitive_method(name, known, Rf_nthcdr(call, count + 1), env);
  if (known != values) {
    release(known);
  }
  UNPROTECT(1);
  SEXP result = enters ? call_injected(call, primitive, values, count, env) : nullptr;
  site.finish();
  return result;
}

// callNextMethod() ends in a routine that calls the method.
SEXP follow_next_method(SEXP call, SEXP primitive, SEXP values, SEXP env) {
  static SEXP routine = Rf_install("C_R_nextMethodCall");
  const bool enters =
      CADR(call) == routine && XLENGTH(values) == 3 && inject_next_s4_method(VECTOR_ELT(values, 2));
  return enters ? call_injected(call, primitive, values, 3, env) : nullptr;
}

SEXP follow_routine(SEXP call, SEXP primitive, SEXP values, SEXP all, SEXP env) {
  return any_of_values(all, is_large) ? offer("routine_on_device", Rf_list1(all), false)
                                      : follow_next_method(call, primitive, values, env);
}

bool is_in_force(const Interception& row) {
  return row.trigger == Interception::draw
             ? tape::draws_for_slices()
             : row.trigger != Interception::on_tape || tape::is_open();
}

}  // namespace

SEXP follow_primitive(SEXP call, SEXP primitive, SEXP env) {
  const Interception* row = interception_of(primitive);
  // `[[` is the only special primitive that comes here with no row.
  const bool is_named = TYPEOF(primitive) == BUILTINSXP && TYPEOF(CAR(call)) == SYMSXP;
  SEXP written = is_named ? CAR(call) : R_Bracket2Symbol;
  SEXP name = row != nullptr ? row->name : written;
  SEXP values = PROTECT(Rf_allocVector(VECSXP, Rf_length(call) - 1));
  const int count = evaluate_arguments(call, primitive, name, env, values);
  const bool is_foreign = is_foreign_interface(primitive);
  const bool is_complete = count == XLENGTH(values) && count > 0;
  if (SEXP same = is_complete ? prepare_for_tape(name, values) : nullptr) {
    UNPROTECT(1);
    return same;
  }
  SEXP all = PROTECT(is_complete ? spliced(call, values) : R_NilValue);
  const bool is_dispatched = !is_complete || has_method(name, all, env);
  SEXP result = nullptr;
  if (is_foreign && is_complete && author_of(env) == Author::r) {
    result = follow_routine(call, primitive, values, all, env);
  } else if (row != nullptr && !is_dispatched && all != R_NilValue) {
    result = offer_primitive(*row, all);
  } else if (is_dispatched && (row != nullptr || TYPEOF(primitive) == SPECIALSXP)) {
    result = follow_method(call, primitive, name, values, count, env);
  }
  if (result != nullptr) {
    release(all);
    release(values);
    UNPROTECT(2);
    return result;
  }
  if (is_foreign) {
    follow_callbacks(values, env);
  }
  if (has_uploads() && is_foreign && author_of(env) != Author::r) {
    forget_uploads();
  }
  SEXP copy = PROTECT(with_values(call, primitive, values, count));
  // A method may run any code, and R's own routines the callbacks after their first argument.
  if (is_foreign && count > 0) {
    SET_VECTOR_ELT(values, 0, R_NilValue);
  }
  if (has_uploads() && (is_dispatched || is_foreign) && may_write_in_place(values, env)) {
    forget_uploads();
  }
  release(all);
  release(values);
  result = leave_to_r(copy, is_complete ? R_NilValue : call, env,
                      is_foreign ? "compiled code" : "no method on the device");
  UNPROTECT(3);
  return result;
}

SEXP intercept_closure(SEXP body, SEXP frame) {
  const Interception* row = interception_of(body);
  if (row == nullptr || !is_in_force(*row)) {
    return nullptr;
  }
  static SEXP all_dots = kept(Rf_lang2(base_function("list"), R_DotsSymbol));
  static SEXP missing = base_function("missing");
  // Forces an argument as R's own code is about to, and says what it holds.
  const auto look_at = [frame](SEXP symbol) {
    if (symbol == R_DotsSymbol) {
      SEXP dots = PROTECT(has_missing_dots(frame) ? R_NilValue : Rf_eval(all_dots, frame));
      const Sight sight = sight_of(dots, frame);
      release(dots);
      UNPROTECT(1);
      return sight;
    }
    const bool is_absent = Rf_asLogical(Rf_eval(PROTECT(Rf_lang2(missing, symbol)), frame)) == TRUE;
    UNPROTECT(1);
    if (is_absent) {
      return Sight::nothing;
    }
    Rf_eval(symbol, frame);
    return sight_of(symbol, frame);
  };
  // A copy of the function may have other arguments, and other code may evaluate its body.
  for (SEXP symbols : {row->operands, row->others}) {
    for (R_xlen_t k = 0; k < XLENGTH(symbols); ++k) {
      if (R_existsVarInFrame(frame, VECTOR_ELT(symbols, k)) == FALSE) {
        return nullptr;
      }
    }
  }
  Sight sight = Sight::nothing;
  for (R_xlen_t k = 0; k < XLENGTH(row->operands); ++k) {
    sight = std::max(sight, look_at(VECTOR_ELT(row->operands, k)));
  }
  const bool is_wanted = sight == Sight::large || row->trigger == Interception::draw ||
                         (row->trigger == Interception::fit && scope().moves_all_fits);
  if (!is_wanted && row->trigger != Interception::seed) {
    return nullptr;
  }
  for (R_xlen_t k = 0; k < XLENGTH(row->others); ++k) {
    sight = std::max(sight, look_at(VECTOR_ELT(row->others, k)));
  }
  if (!is_wanted && sight == Sight::nothing) {
    return nullptr;
  }
  const std::uint64_t declines = scope().declines;
  SEXP result = offer("closure_on_device", Rf_list2(row->name, frame), false);
  if (result != nullptr) {
    return result;
  }
  // What the method could not do as a whole is not tried again step by step.
  return declines == scope().declines ? nullptr : leave_to_r(body, body, frame, "declined");
}

}  // namespace cuarray::r
