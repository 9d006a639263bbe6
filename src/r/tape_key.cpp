// A digest of all that a recorded run depends on besides its inputs' values.
#include <algorithm>
#include <string>
#include <vector>

#include "core/memory/host_memory.h"
#include "r/altrep.h"
#include "r/bindings.h"
#include "r/host_access.h"
#include "r/operands.h"
#include "r/scope.h"
#include "r/scope_sight.h"

namespace cuarray::r {
namespace {

bool is_top_level(SEXP scope) {
  return scope == R_GlobalEnv || scope == R_BaseEnv || R_IsNamespaceEnv(scope) != FALSE;
}

// What is known by its address must outlive the key, so R keeps the values that went into one.
//
// A `relative` key knows a function's frame only by when it was first met, since a closure is often
// made anew for each call. It is then enough to keep the `anchors`, which hold no frame.
class Key {
 public:
  explicit Key(bool is_relative) : is_relative_(is_relative) {}

  [[nodiscard]] std::string digest() const { return std::to_string(digest_); }
  [[nodiscard]] const std::vector<SEXP>& anchors() const { return anchors_; }

  // A frame's number, or -1 if it has not been met.
  [[nodiscard]] int number_of(SEXP scope) const {
    const auto found = std::find(frames_.begin(), frames_.end(), scope);
    return found != frames_.end() ? static_cast<int>(found - frames_.begin()) : -1;
  }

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
      // Compiling a function keeps these, but making it anew may copy the list of its arguments.
      for (SEXP cell = closure_formals(x); cell != R_NilValue; cell = CDR(cell)) {
        address(TAG(cell));
        value(CAR(cell));
      }
      address(closure_body(x));
      frame(closure_scope(x));
    } else if (Rf_isVector(x) == FALSE && TYPEOF(x) != S4SXP) {
      address(x);
    } else {
      shape(x);
      contents(x);
    }
  }

  // `watched` is list(symbol, an environment or a frame's number, whether it is called).
  void variable(SEXP watched) {
    SEXP scope = VECTOR_ELT(watched, 1);
    if (TYPEOF(scope) == INTSXP) {
      const auto number = static_cast<std::size_t>(INTEGER_ELT(scope, 0));
      scope = number < frames_.size() ? frames_[number] : R_EmptyEnv;
    }
    const Rcpp::Shield<SEXP> found(with_r([&] {
      return peek_variable(VECTOR_ELT(watched, 0), scope,
                           LOGICAL_ELT(VECTOR_ELT(watched, 2), 0) != 0);
    }));
    note(Rf_length(found));
    // An active binding gives nothing, and so does an absent variable.
    note(found == R_NilValue && owner_of(VECTOR_ELT(watched, 0), scope) != nullptr ? 1 : 0);
    if (found != R_NilValue) {
      value(CAR(found));
    }
    if (Rf_length(found) == 2) {
      frame(CADR(found));
    }
  }

 private:
  void note(std::uint64_t part) { digest_ = mixed(digest_, part); }

  void address(SEXP x) {
    note(reinterpret_cast<std::uintptr_t>(x));
    anchors_.insert(anchors_.end(), is_relative_ ? 1 : 0, x);
  }

  void frame(SEXP scope) {
    if (!is_relative_ || is_top_level(scope)) {
      note(reinterpret_cast<std::uintptr_t>(scope));
      return;
    }
    frames_.insert(frames_.end(), number_of(scope) < 0 ? 1 : 0, scope);
    note(number_of(scope));
  }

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

  bool is_relative_;
  std::uint64_t digest_ = 0;
  std::vector<SEXP> frames_;
  std::vector<SEXP> anchors_;
};

std::string replay_key(SEXP inputs, SEXP values, SEXP watched, bool is_relative) {
  Key key(is_relative);
  for (SEXP x : elements_of(inputs)) {
    key.shape(x);
  }
  key.value(values);
  for (SEXP variable : elements_of(watched)) {
    key.variable(variable);
  }
  return key.digest();
}
CUARRAY_EXPORT_PLAIN(replay_key);

// The relative `key`, the variables as `watched` for it, and its `anchors`. It is NULL if a
// variable is in a frame that the values do not lead to, or if an anchor might keep much alive.
SEXP relative_key(SEXP values, SEXP watched) {
  Key key(true);
  key.value(values);
  Rcpp::List own(XLENGTH(watched));
  for (R_xlen_t k = 0; k < own.size(); ++k) {
    Rcpp::List variable(Rf_shallow_duplicate(VECTOR_ELT(watched, k)));
    if (SEXP scope = variable[1]; !is_top_level(scope)) {
      if (key.number_of(scope) < 0) {
        return R_NilValue;
      }
      variable[1] = key.number_of(scope);
    }
    key.variable(variable);
    own[k] = variable;
  }
  Rcpp::List anchors(key.anchors().size());
  for (R_xlen_t k = 0; k < anchors.size(); ++k) {
    SEXP x = key.anchors()[k];
    if (TYPEOF(x) == EXTPTRSXP || TYPEOF(x) == ENVSXP || TYPEOF(x) == RAWSXP) {
      return R_NilValue;
    }
    SET_VECTOR_ELT(anchors, k, x);
  }
  return Rcpp::List::create(Rcpp::Named("key") = key.digest(), Rcpp::Named("watched") = own,
                            Rcpp::Named("anchors") = anchors);
}
CUARRAY_EXPORT_PLAIN(relative_key);

}  // namespace
}  // namespace cuarray::r
