// Following loops. R runs the loop, so that `break` and `next` work from anywhere, and each round
// is followed for as long as that pays. R's compiler then takes the remaining rounds.
#include <new>

#include "core/tape/tape.h"
#include "r/bindings.h"
#include "r/operands.h"
#include "r/scope.h"
#include "r/scope_code.h"
#include "r/scope_follow.h"
#include "r/scope_sites.h"
#include "r/scope_vectors.h"

namespace cuarray::r {
namespace {

struct Progress {
  Site site;
  double rounds = 0;
  bool is_left_to_r = false;
  // The round that the tape next tries to repeat, and the last that it has done by itself.
  double model_round = 2;
  double last_rolled = 0;
  double gap = 1;
};

enum Loop : std::uint8_t { kCall, kCondition, kBody, kSequence, kBefore, kProgress, kLoopFields };

Progress& progress_of(SEXP loop) {
  return *reinterpret_cast<Progress*>(RAW(VECTOR_ELT(loop, kProgress)));
}

// Whether the tape has done the round that is starting: see R/tape-loops.R.
bool is_rolled(SEXP loop, SEXP env) {
  constexpr double kFewestRolled = 60;
  Progress& progress = progress_of(loop);
  SEXP call = VECTOR_ELT(loop, kCall);
  SEXP sequence = VECTOR_ELT(loop, kSequence);
  const double round = progress.rounds + 1;
  if (VECTOR_ELT(loop, kBefore) != R_NilValue) {
    SEXP values = PROTECT(Rf_list5(call, env, VECTOR_ELT(loop, kBefore), sequence, R_NilValue));
    SET_VECTOR_ELT(loop, kBefore, R_NilValue);
    SETCAR(Rf_nthcdr(values, 4), Rf_ScalarReal(progress.rounds));
    const double done = Rf_asReal(ask_r("rolled_rounds", values));
    UNPROTECT(1);
    progress.last_rolled = progress.rounds + done;
    // Where a guard has failed, the rounds after it may be alike again.
    progress.gap = done >= kFewestRolled ? 1 : 4 * progress.gap;
    progress.model_round = round + done + progress.gap;
  } else if (round == progress.model_round) {
    if (static_cast<double>(Rf_xlength(sequence)) - round > kFewestRolled &&
        tape::may_roll_loops()) {
      SET_VECTOR_ELT(loop, kBefore, ask_r("loop_state", Rf_list2(call, env)));
    }
  }
  return round <= progress.last_rolled;
}

SEXP follow_round(SEXP /*call*/, SEXP /*op*/, SEXP arguments, SEXP env) {
  static SEXP stop = kept(Rf_lang1(base_function("break")));
  SEXP loop = payload_of(arguments);
  Progress& progress = progress_of(loop);
  if (is_rolled(loop, env)) {
    ++progress.rounds;
    return R_NilValue;
  }
  if (!progress.site.begin()) {
    progress.is_left_to_r = true;
    return Rf_eval(stop, env);
  }
  ++progress.rounds;
  SEXP condition = PROTECT(follow(VECTOR_ELT(loop, kCondition), env));
  if (truth_of(condition) < 0) {
    SEXP copy = PROTECT(Rf_shallow_duplicate(VECTOR_ELT(loop, kCall)));
    give_value(CDR(copy), condition);
    leave_to_r(copy, VECTOR_ELT(loop, kCall), env, nullptr);
    UNPROTECT(1);
  }
  const bool goes_on = truth_of(condition) == 1;
  UNPROTECT(1);
  return goes_on ? follow_statement(VECTOR_ELT(loop, kBody), env) : Rf_eval(stop, env);
}

// Byte code is fastest on ordinary vectors.
void make_variables_ordinary(SEXP code, SEXP env) {
  if (TYPEOF(code) == LANGSXP) {
    for (SEXP cell = CDR(code); cell != R_NilValue; cell = CDR(cell)) {
      make_variables_ordinary(CAR(cell), env);
    }
  } else if (TYPEOF(code) == SYMSXP && code != R_MissingArg && code != R_DotsSymbol) {
    const Binding found = binding_in(code, env);
    if (found.kind == Binding::plain && R_BindingIsLocked(code, env) == FALSE) {
      Rf_defineVar(code, PROTECT(as_ordinary_vector(found.value)), env);
      UNPROTECT(1);
    }
  }
}

// `sequence` is that of a `for`, of which `done` elements have had their round.
void finish_in_r(SEXP call, SEXP sequence, double done, SEXP env) {
  make_variables_ordinary(call, env);
  SEXP values = PROTECT(Rf_list4(call, sequence, R_NilValue, env));
  SETCADDR(values, Rf_ScalarReal(done));
  leave_to_r(PROTECT(ask_r("compiled_loop", values)), call, env, "a loop over single numbers");
  UNPROTECT(2);
}

}  // namespace

SEXP follow_loop(SEXP call, SEXP primitive, SEXP env) {
  static SEXP for_loop = base_function("for");
  static SEXP while_loop = base_function("while");
  static SEXP repeat_loop = base_function("repeat");
  const bool is_for = primitive == for_loop;
  const int parts = is_for ? 4 : 2 + static_cast<int>(primitive == while_loop);
  if (Rf_length(call) != parts) {
    return Rf_eval(call, env);
  }
  SEXP sequence = PROTECT(is_for ? follow(CADDR(call), env) : R_NilValue);
  if (is_recorded(sequence)) {
    follow(PROTECT(ask_r("loop_over_positions", Rf_list2(call, sequence))), env);
    UNPROTECT(2);
    return R_NilValue;
  }
  if (is_for && (Rf_isVector(sequence) == FALSE || Rf_isFactor(sequence) != FALSE)) {
    SEXP copy = PROTECT(Rf_shallow_duplicate(call));
    give_value(CDDR(copy), sequence);
    leave_to_r(copy, call, env, nullptr);
    UNPROTECT(2);
    return R_NilValue;
  }
  SEXP loop = PROTECT(Rf_allocVector(VECSXP, kLoopFields));
  SET_VECTOR_ELT(loop, kCall, call);
  SET_VECTOR_ELT(loop, kCondition, primitive == while_loop ? CADR(call) : Rf_ScalarLogical(TRUE));
  SET_VECTOR_ELT(loop, kBody, CAR(Rf_nthcdr(call, parts - 1)));
  SET_VECTOR_ELT(loop, kSequence, sequence);
  SET_VECTOR_ELT(loop, kProgress, Rf_allocVector(RAWSXP, sizeof(Progress)));
  new (&progress_of(loop)) Progress{Site(call, R_NilValue, sight_of(call, env))};
  SEXP round = PROTECT(new_stub(VECTOR_ELT(loop, kBody), follow_round, loop));
  // With the primitive itself as its head, R does not try to compile this.
  Rf_eval(PROTECT(is_for ? Rf_lang4(for_loop, CADR(call), sequence, round)
                         : Rf_lang2(repeat_loop, round)),
          env);
  Progress& progress = progress_of(loop);
  progress.site.finish();
  if (progress.is_left_to_r) {
    finish_in_r(call, sequence, progress.rounds, env);
  }
  UNPROTECT(4);
  set_visible(false);
  return R_NilValue;
}

}  // namespace cuarray::r
