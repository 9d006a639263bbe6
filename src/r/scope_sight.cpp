#include "r/scope_sight.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <functional>
#include <string_view>

#include "r/bindings.h"
#include "r/classes.h"
#include "r/scope.h"

namespace cuarray::r {
namespace {

// The parts of code and data that one look takes in.
constexpr int kBudget = 400;

// These call a function that the code does not name.
bool picks_function(SEXP symbol) {
  static const std::array kPickers{Rf_install("UseMethod"), Rf_install("standardGeneric"),
                                   Rf_install("do.call"),   Rf_install("match.fun"),
                                   Rf_install("get"),       Rf_install("getExportedValue")};
  return std::count(kPickers.begin(), kPickers.end(), symbol) > 0;
}

// Whether a function's frame has the variable, or the frame of a function around it.
bool is_local(SEXP symbol, SEXP env) {
  SEXP top = Rf_topenv(R_NilValue, env);
  while (env != top && env != R_EmptyEnv && R_existsVarInFrame(env, symbol) == FALSE) {
    env = parent_of(env);
  }
  return env != top && env != R_EmptyEnv;
}

bool is_package_of_r(SEXP symbol) {
  static const std::array kPackages{R_BaseSymbol, Rf_install("stats"), Rf_install("utils")};
  return std::count(kPackages.begin(), kPackages.end(), symbol) > 0;
}

// Only a search for compiled code goes into other packages' functions.
enum class Search : std::uint8_t { data, digest, compiled_code };

class Scan {
 public:
  Scan(Search search, int budget, double min_size = scope().min_size)
      : for_compiled_code_(search == Search::compiled_code),
        for_digest_(search == Search::digest),
        budget_(budget),
        min_size_(min_size) {}

  Sight sight = Sight::nothing;
  // It met compiled code, or code or data that it could not look into.
  bool opaque = false;
  // It met code or data that it could not look into.
  bool blind = false;
  // Of the names, the sizes, and the short values that it met.
  std::uint64_t digest = 0;

  [[nodiscard]] int budget() const { return budget_; }

  void code(SEXP x, SEXP env) {
    if (is_spent()) {
      return;
    }
    if (TYPEOF(x) == SYMSXP) {
      note(x);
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
    opaque = blind = true;
  }

  void note(std::uint64_t part) { digest = mixed(digest, part); }
  void note(SEXP symbol) { note(reinterpret_cast<std::uintptr_t>(symbol)); }

  void call(SEXP x, SEXP env) {
    static SEXP function = Rf_install("function");
    SEXP head = CAR(x);
    if (head == R_DoubleColonSymbol || head == R_TripleColonSymbol) {
      note(CADR(x));
      note(CADDR(x));
      opaque = opaque || !is_package_of_r(CADR(x)) || picks_function(CADDR(x));
      return;
    }
    if (for_compiled_code_ && head == R_DollarSymbol && plain_field(x, env)) {
      return;
    }
    note(TYPEOF(head) == SYMSXP ? head : R_NilValue);
    opaque = opaque || picks_function(head);
    blind = blind || picks_function(head);
    if (head == function) {
      see(author_of(env) == Author::user ? Sight::seed : Sight::nothing);
      code(CADDR(x), env);
      return;
    }
    if (TYPEOF(head) != SYMSXP) {
      code(head, env);
    } else if (for_compiled_code_ || author_of(env) == Author::user || is_local(head, env)) {
      variable(head, env, true);
    }
    for (SEXP cell = CDR(x); cell != R_NilValue && budget_ >= 0; cell = CDR(cell)) {
      note(TAG(cell));
      code(CAR(cell), env);
      if (head == R_DollarSymbol) {
        note(TYPEOF(CADDR(x)) == SYMSXP ? CADDR(x) : R_NilValue);
        break;
      }
    }
  }

  // A field of a list is all that `x$name` reaches, whatever the class, unless that has a method.
  bool plain_field(SEXP x, SEXP env) {
    static SEXP setter = Rf_install("$<-");
    SEXP owner = TYPEOF(CADR(x)) == SYMSXP && CADR(x) != R_MissingArg && TYPEOF(CADDR(x)) == SYMSXP
                     ? owner_of(CADR(x), env)
                     : nullptr;
    const Binding found = owner == nullptr ? Binding{} : binding_in(CADR(x), owner);
    if (!found.has_value() || TYPEOF(found.value) != VECSXP ||
        dispatches(R_DollarSymbol, found.value, env) || dispatches(setter, found.value, env)) {
      return false;
    }
    SEXP names = Rf_getAttrib(found.value, R_NamesSymbol);
    const char* start = CHAR(PRINTNAME(CADDR(x)));
    for (R_xlen_t k = 0; k < Rf_xlength(names) && !is_spent(); ++k) {
      // A name may be abbreviated.
      if (std::strncmp(CHAR(STRING_ELT(names, k)), start, std::strlen(start)) == 0) {
        value(VECTOR_ELT(found.value, k));
      }
    }
    return true;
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
      unloaded(symbol, owner, found.value);
    } else if (is_called && found.has_value() && Rf_isFunction(found.value) == FALSE) {
      variable(symbol, parent_of(owner), true);
    } else {
      bound(found);
    }
  }

  // It has never run, but may now. What a package defines or imports is harmless to load.
  void unloaded(SEXP symbol, SEXP owner, SEXP loader) {
    static SEXP fetch = Rf_install("lazyLoadDBfetch");
    const bool is_import = parent_of(owner) == R_BaseNamespace && R_IsNamespaceEnv(owner) == FALSE;
    if (!for_compiled_code_ || (!is_import && author_of(owner) == Author::r)) {
      return;
    }
    if ((is_import || R_IsNamespaceEnv(owner) != FALSE) && TYPEOF(loader) == LANGSXP &&
        CAR(loader) == fetch) {
      value(Rf_eval(symbol, owner));
    } else {
      opaque = true;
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
    } else if (TYPEOF(x) == STRSXP) {
      text(x);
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

  void numbers(SEXP x) {
    const R_xlen_t length = XLENGTH(x);
    note(std::ilogb(static_cast<double>(length + 1)));
    if (static_cast<double>(length) >= min_size_ || has_array_class(x)) {
      see(Sight::large);
    } else if (static_cast<double>(length) >= seed_size(min_size_)) {
      see(Sight::seed);
    } else if (ALTREP(x) == 0 && TYPEOF(x) != CPLXSXP) {
      for (R_xlen_t k = 0; k < std::min(length, kMostExtents); ++k) {
        const double count = TYPEOF(x) == REALSXP ? REAL(x)[k] : INTEGER(x)[k];
        see(count >= seed_size(min_size_) && std::isfinite(count) ? Sight::seed : Sight::nothing);
        if (length <= kMostExtents) {
          note(std::hash<double>{}(count == std::floor(count) ? count : std::logb(count)));
        }
      }
    }
  }

  // A script or a data file may have grown since it was last named.
  void text(SEXP x) {
    constexpr int kLongestPath = 1000;
    note(XLENGTH(x));
    for (R_xlen_t k = 0; for_digest_ && k < std::min(XLENGTH(x), kMostExtents); ++k) {
      SEXP string = STRING_ELT(x, k);
      blind = blind || LENGTH(string) > kLongestPath ||
              access(R_ExpandFileName(CHAR(string)), F_OK) == 0;
      note(blind ? 0 : std::hash<std::string_view>{}(CHAR(string)));
    }
  }

  void list(SEXP x) {
    if (XLENGTH(x) > 0 && Rf_inherits(x, "data.frame") != FALSE &&
        static_cast<double>(XLENGTH(x) * Rf_xlength(VECTOR_ELT(x, 0))) >= min_size_) {
      see(Sight::large);
    }
    for (R_xlen_t k = 0; k < XLENGTH(x) && !is_spent(); ++k) {
      value(VECTOR_ELT(x, k));
    }
  }

  void closure(SEXP x) {
    const Author author = author_of(closure_scope(x));
    // A package's function has data in sight only if another function made it.
    const bool is_made = R_IsNamespaceEnv(closure_scope(x)) == FALSE;
    const bool enters =
        author == Author::user || (author == Author::package && (for_compiled_code_ || is_made));
    see(author == Author::user ? Sight::seed : Sight::nothing);
    if (enters && std::find(entered_.begin(), entered_.end(), x) == entered_.end()) {
      entered_.at(entries_++ % entered_.size()) = x;
      for (SEXP cell = closure_formals(x); cell != R_NilValue; cell = CDR(cell)) {
        code(CAR(cell), closure_scope(x));
      }
      code(closure_body(x), closure_scope(x));
    }
  }

  static constexpr R_xlen_t kMostExtents = 4;

  bool for_compiled_code_;
  bool for_digest_;
  int budget_;
  double min_size_;
  std::array<SEXP, 32> entered_{};
  std::size_t entries_ = 0;
};

}  // namespace

bool is_numbers(SEXP x) {
  const int type = TYPEOF(x);
  return type == LGLSXP || type == INTSXP || type == REALSXP || type == CPLXSXP;
}

bool has_class_of_r(SEXP x) {
  const char* first = CHAR(STRING_ELT(Rf_getAttrib(x, R_ClassSymbol), 0));
  const auto is_it = [first](const char* name) { return std::strcmp(name, first) == 0; };
  constexpr std::array kPlain{"data.frame", "factor", "ordered", "qr", "dist", "eigen"};
  return std::any_of(kPlain.begin(), kPlain.end(), is_it) || has_array_class(x);
}

bool is_large(SEXP x) {
  return is_numbers(x) &&
         (static_cast<double>(XLENGTH(x)) >= scope().min_size || has_array_class(x));
}

Sight sight_of(SEXP code, SEXP env) {
  Scan scan(Search::data, kBudget);
  scan.code(code, env);
  return scan.sight;
}

std::uint64_t small_problem_digest(SEXP code, SEXP env, double min_size) {
  Scan scan(Search::digest, 5 * kBudget, min_size);
  scan.code(code, env);
  return scan.blind || scan.sight == Sight::large ? 0 : scan.digest;
}

bool may_write_in_place(SEXP code, SEXP env) {
  int& credit = scope().scan_credit;
  Scan scan(Search::compiled_code, kBudget + credit);
  scan.code(code, env);
  credit = std::clamp(scan.budget(), 0, credit);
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
