#include "r/scope_sight.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>

#include "r/bindings.h"
#include "r/classes.h"
#include "r/scope.h"

namespace cuarray::r {
namespace {

class Scan {
 public:
  // Only a search for compiled code goes into other packages' functions.
  explicit Scan(bool for_compiled_code) : for_compiled_code_(for_compiled_code) {}

  Sight sight = Sight::nothing;
  // It met compiled code, or code or data that it could not look into.
  bool opaque = false;

  void code(SEXP x, SEXP env) {
    if (is_spent()) {
      return;
    }
    if (TYPEOF(x) == SYMSXP) {
      variable(x, env, false);
    } else if (TYPEOF(x) == LANGSXP) {
      call(x, env);
    } else {
      value(x);
    }
  }

 private:
  bool is_spent() {
    if (--budget_ < 0) {
      cannot_see();
    }
    return budget_ < 0 || (for_compiled_code_ ? opaque : sight == Sight::large);
  }

  void see(Sight seen) { sight = std::max(sight, seen); }

  void cannot_see() {
    see(Sight::seed);
    opaque = true;
  }

  void call(SEXP x, SEXP env) {
    static SEXP function = Rf_install("function");
    SEXP head = CAR(x);
    if (head == R_DoubleColonSymbol || head == R_TripleColonSymbol) {
      opaque = opaque || CADR(x) != R_BaseSymbol;
      return;
    }
    if (head == function) {
      see(author_of(env) == Author::user ? Sight::seed : Sight::nothing);
      code(CADDR(x), env);
      return;
    }
    if (TYPEOF(head) != SYMSXP) {
      code(head, env);
    } else if (for_compiled_code_ || author_of(env) == Author::user ||
               R_existsVarInFrame(env, head) != FALSE) {
      variable(head, env, true);
    }
    for (SEXP cell = CDR(x); cell != R_NilValue && budget_ >= 0; cell = CDR(cell)) {
      code(CAR(cell), env);
      if (head == R_DollarSymbol) {
        break;
      }
    }
  }

  void variable(SEXP symbol, SEXP env, bool is_called) {
    SEXP owner = symbol == R_MissingArg ? nullptr : owner_of(symbol, env);
    if (owner == nullptr) {
      return;
    }
    if (symbol == R_DotsSymbol) {
      for (int k = 0; budget_ >= 0 && dot_binding(k, owner).kind != Binding::absent; ++k) {
        bound(dot_binding(k, owner));
      }
      return;
    }
    const Binding found = binding_in(symbol, owner);
    const bool is_loaded_lazily =
        found.kind == Binding::delayed && R_BindingIsLocked(symbol, owner) != FALSE;
    if (is_loaded_lazily) {
      // It has never run, but may now.
      opaque = opaque || author_of(owner) != Author::r;
    } else if (is_called && found.has_value() && Rf_isFunction(found.value) == FALSE) {
      variable(symbol, parent_of(owner), true);
    } else {
      bound(found);
    }
  }

  void bound(const Binding& binding) {
    if (binding.kind == Binding::delayed) {
      code(binding.value, binding.scope);
    } else if (binding.has_value() && !is_spent()) {
      value(binding.value);
    }
  }

  void value(SEXP x) {
    if (is_numbers(x)) {
      numbers(x);
    } else if (TYPEOF(x) == VECSXP) {
      list(x);
    } else if (TYPEOF(x) == CLOSXP) {
      closure(x);
    } else if (TYPEOF(x) == LANGSXP) {
      static SEXP home = Rf_install(".Environment");
      if (SEXP env = Rf_getAttrib(x, home); TYPEOF(env) == ENVSXP) {
        call(x, env);
      }
      opaque = opaque || Rf_isObject(x) == FALSE;
    } else if (TYPEOF(x) == S4SXP || TYPEOF(x) == EXTPTRSXP ||
               (TYPEOF(x) == ENVSXP && Rf_topenv(R_NilValue, x) != x)) {
      cannot_see();
    } else {
      opaque = opaque || TYPEOF(x) == EXPRSXP || is_foreign_interface(x);
    }
    if (Rf_isObject(x) != FALSE && Rf_isVector(x) != FALSE) {
      opaque = opaque || !has_class_of_r(x);
    }
  }

  static bool has_class_of_r(SEXP x) {
    const char* first = CHAR(STRING_ELT(Rf_getAttrib(x, R_ClassSymbol), 0));
    const auto is_it = [first](const char* name) { return std::strcmp(name, first) == 0; };
    constexpr std::array kPlain{"data.frame", "factor", "ordered", "qr", "dist", "eigen"};
    return std::any_of(kPlain.begin(), kPlain.end(), is_it) || has_array_class(x);
  }

  void numbers(SEXP x) {
    constexpr R_xlen_t kMostExtents = 4;
    if (is_large(x)) {
      see(Sight::large);
    } else if (static_cast<double>(XLENGTH(x)) >= scope().seed_size) {
      see(Sight::seed);
    } else if (ALTREP(x) == 0 && TYPEOF(x) != CPLXSXP) {
      for (R_xlen_t k = 0; k < std::min(XLENGTH(x), kMostExtents); ++k) {
        const double count = TYPEOF(x) == REALSXP ? REAL(x)[k] : INTEGER(x)[k];
        see(count >= scope().seed_size && std::isfinite(count) ? Sight::seed : Sight::nothing);
      }
    }
  }

  void list(SEXP x) {
    if (XLENGTH(x) > 0 && Rf_inherits(x, "data.frame") != FALSE &&
        static_cast<double>(XLENGTH(x) * Rf_xlength(VECTOR_ELT(x, 0))) >= scope().min_size) {
      see(Sight::large);
    }
    for (R_xlen_t k = 0; k < XLENGTH(x) && !is_spent(); ++k) {
      value(VECTOR_ELT(x, k));
    }
  }

  void closure(SEXP x) {
    const Author author = author_of(closure_scope(x));
    const bool enters = author == Author::user || (for_compiled_code_ && author == Author::package);
    see(author == Author::user ? Sight::seed : Sight::nothing);
    if (enters && x != last_closure_) {
      last_closure_ = x;
      code(closure_body(x), closure_scope(x));
    }
  }

  bool for_compiled_code_;
  int budget_ = 400;
  SEXP last_closure_ = nullptr;
};

}  // namespace

bool is_numbers(SEXP x) {
  const int type = TYPEOF(x);
  return type == LGLSXP || type == INTSXP || type == REALSXP || type == CPLXSXP;
}

bool is_large(SEXP x) {
  return is_numbers(x) &&
         (static_cast<double>(XLENGTH(x)) >= scope().min_size || has_array_class(x));
}

Sight sight_of(SEXP code, SEXP env) {
  Scan scan(false);
  scan.code(code, env);
  return scan.sight;
}

bool may_write_in_place(SEXP code, SEXP env) {
  Scan scan(true);
  scan.code(code, env);
  return scan.opaque;
}

bool is_foreign_interface(SEXP function) {
  static const std::array kInterfaces{base_function(".Call"), base_function(".External"),
                                      base_function(".External2"), base_function(".C"),
                                      base_function(".Fortran")};
  return std::count(kInterfaces.begin(), kInterfaces.end(), function) > 0;
}

bool dispatches(SEXP name, SEXP x, SEXP env) {
  if (Rf_isObject(x) == FALSE || Rf_isS4(x) != FALSE) {
    return Rf_isObject(x) != FALSE;
  }
  static SEXP table = Rf_eval(Rf_install(".__S3MethodsTable__."), R_BaseEnv);
  SEXP classes = Rf_getAttrib(x, R_ClassSymbol);
  const char* own = CHAR(PRINTNAME(name));
  const bool is_subscript = own[0] == '[' || own[0] == '$' || own[0] == '@';
  for (const char* generic : {own, "Ops", "Math", "Summary", "Complex", "matrixOps"}) {
    for (R_xlen_t k = 0; k <= XLENGTH(classes) && (generic == own || !is_subscript); ++k) {
      std::array<char, 512> key{};
      std::snprintf(key.data(), key.size(), "%s.%s", generic,
                    k < XLENGTH(classes) ? CHAR(STRING_ELT(classes, k)) : "default");
      SEXP method = Rf_install(key.data());
      if (R_existsVarInFrame(table, method) != FALSE || owner_of(method, env) != nullptr) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace cuarray::r
