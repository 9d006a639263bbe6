// R's variables and closures, looked at without running any code. R's API for this varies by
// version.
#pragma once

#include <cstdint>

#include "r/bridge.h"

namespace cuarray::r {

struct Binding {
  enum Kind : std::uint8_t { absent, missing, active, plain, forced, delayed };

  Kind kind = absent;
  // The value, or for a delayed one its code and where that will run.
  SEXP value = R_NilValue;
  SEXP scope = R_NilValue;

  [[nodiscard]] bool has_value() const { return kind == plain || kind == forced; }
};

SEXP parent_of(SEXP scope);

// The first environment that has the variable, from `scope` outwards, or null.
SEXP owner_of(SEXP symbol, SEXP scope);

Binding binding_in(SEXP symbol, SEXP owner);

// Element k of the `...` that `owner` has. It is absent past the end.
Binding dot_binding(int k, SEXP owner);

// The variable that code in `scope` would find, as list(value) or, for a promise that nothing has
// forced, as list(code, scope). It is NULL for a missing argument or an active binding. A function
// is looked for as a call does. A package's variables, which it loads by promises, are fetched.
SEXP peek_variable(SEXP symbol, SEXP scope, bool is_function);

// Whether code is an empty argument, or a variable that only passes one on.
bool is_missing(SEXP code, SEXP env);

// The function that a call in `scope` reaches, or R_NilValue. Like the call, it forces promises.
SEXP function_named(SEXP symbol, SEXP scope);
inline SEXP base_function(const char* name) { return Rf_findFun(Rf_install(name), R_BaseEnv); }

SEXP closure_formals(SEXP closure);
SEXP closure_scope(SEXP closure);
// As R runs it, which may be byte code.
SEXP closure_code(SEXP closure);
inline SEXP closure_body(SEXP closure) { return R_ClosureExpr(closure); }

}  // namespace cuarray::r
