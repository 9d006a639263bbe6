// Short paths for c(), cbind() and rbind().
#include "core/graph/bind.h"
#include "core/graph/graph.h"
#include "r/quick.h"

namespace cuarray::r {
namespace {

SEXP quick_concatenate(SEXP list) {
  const std::vector<SEXP> values = elements_of(list);
  const auto is_unnamed = [](SEXP x) { return is_usual(x) && names_of(x) == R_NilValue; };
  if (names_of(list) != R_NilValue || !std::all_of(values.begin(), values.end(), is_unnamed)) {
    return R_NilValue;
  }
  return new_array(stack(operands(values), 1), R_NilValue);
}
CUARRAY_EXPORT(quick_concatenate);

// The arguments of cbind(), which share their first dimension, or of rbind().
class Bound {
 public:
  Bound(SEXP list, SEXP call, int shared)
      : values_(elements_of(list)), call_(call), shared_(shared) {}

  // The extent that they share, or 0 unless each has it or is one number.
  [[nodiscard]] Length size() const {
    Length most = 0;
    for (SEXP x : values_) {
      if (!is_usual(x) || !has_usual_shape(x)) {
        return 0;
      }
      most = std::max(most, extent_of(x));
    }
    const auto fits = [&](SEXP x) {
      return extent_of(x) == most || (XLENGTH(x) == 1 && !is_matrix(x));
    };
    return most <= scalar::kMaxInt && std::all_of(values_.begin(), values_.end(), fits) ? most : 0;
  }

  [[nodiscard]] Length count_of(SEXP x) const {
    return is_matrix(x) ? INTEGER_ELT(dim_of(x), 1 - shared_) : 1;
  }

  // Those of the first matrix, or vector of full length, that has any.
  [[nodiscard]] SEXP shared_labels(Length size) const {
    for (SEXP x : values_) {
      SEXP labels = is_matrix(x) ? labels_along(x, shared_) : names_of(x);
      if (Rf_xlength(labels) == size) {
        return labels;
      }
    }
    return R_NilValue;
  }

  // This may raise an R error.
  [[nodiscard]] SEXP joined_labels(Length count) const {
    SEXP joined = PROTECT(Rf_allocVector(STRSXP, count));
    bool any = false;
    R_xlen_t next = 0;
    SEXP argument = CDR(call_);
    for (SEXP x : values_) {
      SEXP name = TAG(argument) != R_NilValue ? TAG(argument) : CAR(argument);
      if (SEXP labels = labels_along(x, 1 - shared_); labels != R_NilValue) {
        for (R_xlen_t k = 0; k < XLENGTH(labels); ++k) {
          SET_STRING_ELT(joined, next + k, STRING_ELT(labels, k));
        }
        any = true;
      } else if (!is_matrix(x) && TYPEOF(name) == SYMSXP) {
        SET_STRING_ELT(joined, next, PRINTNAME(name));
        any = true;
      }
      next += count_of(x);
      argument = CDR(argument);
    }
    UNPROTECT(1);
    return any ? joined : R_NilValue;
  }

  [[nodiscard]] const std::vector<SEXP>& values() const { return values_; }

 private:
  static bool is_matrix(SEXP x) { return dim_of(x) != R_NilValue; }
  [[nodiscard]] Length extent_of(SEXP x) const {
    return is_matrix(x) ? INTEGER_ELT(dim_of(x), shared_) : XLENGTH(x);
  }

  std::vector<SEXP> values_;
  SEXP call_;
  int shared_;
};

// `call` has the arguments as they were written.
SEXP quick_bind(SEXP name, SEXP list, SEXP call, SEXP level) {
  const bool by_column = text_of(name) == "cbind";
  const Bound bound(list, call, by_column ? 0 : 1);
  const Length size = count_of(level) == 1 ? bound.size() : 0;
  if (size == 0) {
    return R_NilValue;
  }
  std::vector<NodePtr> pieces = operands(bound.values());
  Length count = 0;
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    count += bound.count_of(bound.values()[k]);
    pieces[k] = recycle(pieces[k], size * bound.count_of(bound.values()[k]));
  }
  if (count > scalar::kMaxInt) {
    return R_NilValue;
  }
  return new_array_with(stack(pieces, by_column ? 1 : size), [&](SEXP result) {
    SEXP joined = PROTECT(bound.joined_labels(count));
    if (by_column) {
      set_matrix_shape(result, size, count, bound.shared_labels(size), joined);
    } else {
      set_matrix_shape(result, count, size, joined, bound.shared_labels(size));
    }
    UNPROTECT(1);
  });
}
CUARRAY_EXPORT(quick_bind);

}  // namespace
}  // namespace cuarray::r
