#include "r/scope.h"

#include <unordered_map>
#include <unordered_set>

#include "core/runtime/counters.h"
#include "r/bindings.h"
#include "r/scope_code.h"
#include "r/scope_sites.h"
#include "r/scope_vectors.h"

namespace cuarray::r {
namespace {

std::unordered_map<SEXP, Interception> interceptions;
std::unordered_set<SEXP> evaluator_bodies;
std::unordered_set<SEXP> guards;
// By top-level environment.
std::unordered_map<SEXP, Author> authors;

// R/scope-rows.R makes the lists, and keeps them alive.
void set_interceptions(SEXP rows, SEXP evaluators) {
  for (R_xlen_t k = 0; k < XLENGTH(rows); ++k) {
    SEXP row = VECTOR_ELT(rows, k);
    SEXP function = VECTOR_ELT(row, 0);
    const bool is_closure = TYPEOF(function) == CLOSXP;
    interceptions[is_closure ? closure_body(function) : function] = {
        VECTOR_ELT(row, 1), static_cast<Interception::Trigger>(Rf_asInteger(VECTOR_ELT(row, 2))),
        VECTOR_ELT(row, 3), VECTOR_ELT(row, 4)};
  }
  for (R_xlen_t k = 0; k < XLENGTH(evaluators); ++k) {
    evaluator_bodies.insert(closure_body(VECTOR_ELT(evaluators, k)));
  }
}
CUARRAY_EXPORT_PLAIN(set_interceptions);

void note_guard(SEXP code) { guards.insert(kept(code)); }
CUARRAY_EXPORT_PLAIN(note_guard);

void set_scope(double min_size, bool moves_all_fits) {
  Scope& now = scope();
  if (now.min_size == 0 || min_size == 0) {
    if (min_size == 0) {
      close_whole_scope();
    }
    now = {};
    now.stack_start = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    authors.clear();
    forget_sites();
    forget_uploads();
  }
  undo_injection();
  now.min_size = min_size;
  now.moves_all_fits = moves_all_fits;
}
CUARRAY_EXPORT_PLAIN(set_scope);

bool is_worth_a_scope(SEXP code, SEXP env, double min_size) {
  return scope().min_size > 0 || profile().active || open_whole_scope(code, env, min_size);
}
CUARRAY_EXPORT_PLAIN(is_worth_a_scope);

}  // namespace

Scope& scope() {
  static Scope state;
  return state;
}

Author author_of(SEXP env) {
  SEXP top = Rf_topenv(R_NilValue, env);
  if (top == R_GlobalEnv) {
    return Author::user;
  }
  if (const auto found = authors.find(top); found != authors.end()) {
    return found->second;
  }
  const auto author = static_cast<Author>(Rf_asInteger(ask_r("code_author", Rf_list1(top))));
  return authors[top] = author;
}

const Interception* interception_of(SEXP primitive_or_body) {
  const auto found = interceptions.find(primitive_or_body);
  return found == interceptions.end() ? nullptr : &found->second;
}

bool is_guard(SEXP code) { return guards.count(code) > 0; }

bool is_evaluator(SEXP closure) { return evaluator_bodies.count(closure_body(closure)) > 0; }

SEXP quoted(SEXP x) {
  static SEXP quote = base_function("quote");
  const int type = TYPEOF(x);
  return type == SYMSXP || type == LANGSXP || type == BCODESXP ? Rf_lang2(quote, x) : x;
}

SEXP ask_r(const char* name, SEXP values) {
  PROTECT(values);
  static SEXP home = kept(R_FindNamespace(Rf_ScalarString(PRINTNAME(Rf_install("cuarray")))));
  for (SEXP cell = values; cell != R_NilValue; cell = CDR(cell)) {
    SETCAR(cell, quoted(CAR(cell)));
  }
  SEXP value = Rf_eval(PROTECT(Rf_lcons(Rf_install(name), values)), home);
  UNPROTECT(2);
  return value;
}

}  // namespace cuarray::r
