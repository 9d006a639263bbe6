// A digest of all that a recorded run depends on besides its inputs' values.
#include <functional>
#include <string>

#include "core/memory/host_memory.h"
#include "r/altrep.h"
#include "r/bindings.h"
#include "r/host_access.h"
#include "r/operands.h"
#include "r/scope.h"
#include "r/scope_sight.h"

namespace cuarray::r {
namespace {

// What is known by its address must outlive the key, so R keeps the values that went into one.
class Key {
 public:
  [[nodiscard]] std::uint64_t digest() const { return digest_; }

  void shape(SEXP x) {
    note(TYPEOF(x));
    note(Rf_xlength(x));
    if (is_operand(x)) {
      note(static_cast<std::uint64_t>(operand_type(x)));
    }
    static SEXP attributes = base_function("attributes");
    const Rcpp::Shield<SEXP> all(with_r([&] {
      SEXP found = Rf_eval(PROTECT(Rf_lang2(attributes, x)), R_BaseEnv);
      UNPROTECT(1);
      return found;
    }));
    for (R_xlen_t k = 0; k < Rf_xlength(all); ++k) {
      address(STRING_ELT(Rf_getAttrib(all, R_NamesSymbol), k));
      value(VECTOR_ELT(all, k));
    }
  }

  void value(SEXP x) {
    if (TYPEOF(x) == CLOSXP) {
      // Compiling a function keeps these.
      for (SEXP part : {closure_formals(x), closure_body(x), closure_scope(x)}) {
        address(part);
      }
    } else if (Rf_isVector(x) == FALSE && TYPEOF(x) != S4SXP) {
      address(x);
    } else {
      shape(x);
      contents(x);
    }
  }

  // As peek_variable() gives it.
  void variable(SEXP found) {
    note(Rf_length(found));
    if (Rf_length(found) == 1) {
      value(CAR(found));
    } else if (found != R_NilValue) {
      address(CAR(found));
      address(CADR(found));
    }
  }

 private:
  void note(std::uint64_t part) { digest_ = mixed(digest_, part); }
  void address(const void* x) { note(reinterpret_cast<std::uintptr_t>(x)); }

  // Plain data is read in full, since compiled code may have changed it in place.
  void contents(SEXP x) {
    if (SEXP own = find_own_vector(x)) {
      // An address might be that of another node, once this one has died.
      static std::uint64_t serials = 0;
      Node& node = *current_values(own);
      note(node.serial = node.serial != 0 ? node.serial : ++serials);
    } else if (is_numbers(x)) {
      numbers(x);
    } else if (TYPEOF(x) == VECSXP) {
      for (R_xlen_t k = 0; k < XLENGTH(x); ++k) {
        value(VECTOR_ELT(x, k));
      }
    } else if (TYPEOF(x) == STRSXP) {
      for (R_xlen_t k = 0; k < XLENGTH(x); ++k) {
        address(STRING_ELT(x, k));
      }
    } else if (TYPEOF(x) != S4SXP) {
      address(x);
    }
  }

  void numbers(SEXP x) {
    // A long run such as 1:1e9 must stay compact.
    constexpr R_xlen_t kLongestExpanded = 1 << 24;
    if (XLENGTH(x) > kLongestExpanded && DATAPTR_OR_NULL(x) == nullptr) {
      address(x);
    } else if (XLENGTH(x) > 0) {
      const std::size_t size = TYPEOF(x) == CPLXSXP ? 16 : TYPEOF(x) == REALSXP ? 8 : 4;
      note(fingerprint(host_data(x), XLENGTH(x) * size));
    }
  }

  std::uint64_t digest_ = 0;
};

// `watched` is a list of list(symbol, environment, whether it is called).
std::string replay_key(SEXP inputs, SEXP values, SEXP watched) {
  Key key;
  for (SEXP x : elements_of(inputs)) {
    key.shape(x);
  }
  key.value(values);
  for (SEXP variable : elements_of(watched)) {
    key.variable(Rcpp::Shield<SEXP>(with_r([&] {
      return peek_variable(VECTOR_ELT(variable, 0), VECTOR_ELT(variable, 1),
                           LOGICAL_ELT(VECTOR_ELT(variable, 2), 0) != 0);
    })));
  }
  return std::to_string(key.digest());
}
CUARRAY_EXPORT_PLAIN(replay_key);

}  // namespace
}  // namespace cuarray::r
