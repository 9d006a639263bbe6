#include "r/subscripts.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <optional>

#include "core/memory/transfer.h"
#include "r/altrep.h"
#include "r/bindings.h"
#include "r/operands.h"

namespace cuarray::r {
namespace {

struct Run {
  double count;
  double from;
  double by;
};

// The ALTREP class of from:(from + 1), or NULL if R does not keep that compact.
SEXP class_of_range(double from) {
  return with_r([&] {
    SEXP first = PROTECT(Rf_ScalarReal(from));
    SEXP last = PROTECT(Rf_ScalarReal(from + 1));
    SEXP range = Rf_eval(PROTECT(Rf_lang3(Rf_install(":"), first, last)), R_BaseEnv);
    UNPROTECT(3);
    return ALTREP(range) != 0 ? ALTREP_CLASS(range) : R_NilValue;
  });
}

// Whether x is a:b as R holds it before anything expands it. Its elements need no look then.
bool is_compact(SEXP x) {
  static SEXP of_integers = class_of_range(1);
  static SEXP of_doubles = class_of_range(0x1p32);
  return ALTREP(x) != 0 && (ALTREP_CLASS(x) == of_integers || ALTREP_CLASS(x) == of_doubles) &&
         DATAPTR_OR_NULL(x) == nullptr;
}

// Calls `visit` with the elements of a plain vector of numbers that is in the host's memory.
template <class Visit>
auto with_numbers(SEXP x, Visit visit) -> decltype(visit(static_cast<const int*>(nullptr))) {
  const bool numeric = TYPEOF(x) == INTSXP || TYPEOF(x) == REALSXP;
  if (!numeric || Rf_isObject(x) != FALSE || XLENGTH(x) == 0 || find_own_vector(x) != nullptr) {
    return {};
  }
  return TYPEOF(x) == INTSXP ? visit(static_cast<const int*>(host_data(x)))
                             : visit(static_cast<const double*>(host_data(x)));
}

// A computed subscript such as i + 1L is read at every use, so this is kept to vector instructions.
template <class T>
bool has_even_steps(const T* at, R_xlen_t count) {
  using Difference = std::conditional_t<std::is_same_v<T, int>, unsigned, double>;
  constexpr R_xlen_t kStretch = 1024;
  const Difference by = static_cast<Difference>(at[1]) - static_cast<Difference>(at[0]);
  std::conditional_t<std::is_same_v<T, int>, int, Length> uneven = 0;
  for (R_xlen_t first = 1; first < count && uneven == 0; first += kStretch) {
    const R_xlen_t end = std::min(first + kStretch, count);
#pragma omp simd reduction(| : uneven)
    for (R_xlen_t k = first; k < end; ++k) {
      uneven |= static_cast<Difference>(at[k]) - static_cast<Difference>(at[k - 1]) == by ? 0 : -1;
    }
  }
  return uneven == 0;
}

template <class T>
std::optional<Run> progression(const T* at, R_xlen_t count) {
  const double from = scalar::widen(at[0]);
  if (count == 1) {
    return Run{1, std::trunc(from), 1};
  }
  const double by = scalar::widen(at[1]) - from;
  const bool is_run = from == std::trunc(from) && by == std::trunc(by) && by != 0 &&
                      scalar::widen(at[count - 1]) == from + by * static_cast<double>(count - 1) &&
                      has_even_steps(at, count);
  return is_run ? std::optional(Run{static_cast<double>(count), from, by}) : std::nullopt;
}

std::optional<Run> progression(SEXP x) {
  if (is_compact(x) && Rf_isObject(x) == FALSE && XLENGTH(x) > 1) {
    const auto at = [x](int k) { return TYPEOF(x) == INTSXP ? INTEGER_ELT(x, k) : REAL_ELT(x, k); };
    return Run{static_cast<double>(XLENGTH(x)), at(0), at(1) - at(0)};
  }
  return with_numbers(x, [x](const auto* at) { return progression(at, XLENGTH(x)); });
}

// What a few negative subscripts leave, if they take only from the two ends.
std::optional<Run> between_ends(SEXP x, double extent) {
  constexpr R_xlen_t kFew = 64;
  return with_numbers(x, [&](const auto* at) -> std::optional<Run> {
    const auto* end = at + std::min(XLENGTH(x), kFew);
    const auto drops = [&](double position) { return std::find(at, end, -position) != end; };
    double first = 1;
    double last = extent;
    while (first <= last && drops(first)) {
      ++first;
    }
    while (first <= last && drops(last)) {
      --last;
    }
    const double count = last - first + 1;
    return count + static_cast<double>(XLENGTH(x)) == extent ? std::optional(Run{count, first, 1})
                                                             : std::nullopt;
  });
}

std::optional<Run> run_of(SEXP subscript, double extent) {
  if (subscript == R_MissingArg) {
    return Run{extent, 1, 1};
  }
  const std::optional<Run> run = progression(subscript);
  if (run && std::isfinite(run->from + run->by)) {
    const double last = run->from + (run->count - 1) * run->by;
    const double lowest = std::min(run->from, last);
    const double highest = std::max(run->from, last);
    if (lowest >= 1 && highest <= extent) {
      return run;
    }
    // Leaving out either end leaves a run.
    if (std::fabs(run->by) == 1 && highest <= -1 && -lowest <= extent &&
        (highest == -1 || -lowest == extent)) {
      return Run{extent - run->count, highest == -1 ? run->count + 1 : 1, 1};
    }
  }
  return is_compact(subscript) ? std::nullopt : between_ends(subscript, extent);
}

// The positions that a plain subscript picks, if all its elements are in range, and otherwise none.
std::vector<int> listed_positions(SEXP subscript, Length extent) {
  // Above this extent it is faster to resolve masks and negative subscripts on the device.
  constexpr Length kLongExtent = 100000;
  const auto chosen = [extent](const int* mask) {
    std::vector<int> positions;
    for (int k = 0; k < extent; ++k) {
      if (mask[k] != 0) {
        positions.push_back(k + 1);
      }
    }
    return positions;
  };
  if (TYPEOF(subscript) == LGLSXP && Rf_isObject(subscript) == FALSE &&
      XLENGTH(subscript) == extent && extent <= kLongExtent && ALTREP(subscript) == 0) {
    const int* mask = LOGICAL_RO(subscript);
    return std::count(mask, mask + extent, NA_LOGICAL) == 0 ? chosen(mask) : std::vector<int>{};
  }
  if (extent > scalar::kMaxInt || is_compact(subscript)) {
    return {};
  }
  return with_numbers(subscript, [&](const auto* at) -> std::vector<int> {
    const auto* end = at + XLENGTH(subscript);
    const auto limit = static_cast<double>(extent);
    if (std::all_of(at, end, [limit](double k) { return k >= 1 && k <= limit; })) {
      return {at, end};
    }
    if (extent > kLongExtent ||
        !std::all_of(at, end, [limit](double k) { return k <= -1 && k >= -limit; })) {
      return {};
    }
    std::vector<int> mask(extent, 1);
    std::for_each(at, end, [&mask](double k) { mask[static_cast<int>(-k) - 1] = 0; });
    return chosen(mask.data());
  });
}

// Where repeats are cheap to rule out, an assignment need not look for them on the device.
bool may_repeat(const std::vector<int>& positions) {
  constexpr std::size_t kMostSorted = 1000;
  std::vector<int> sorted;
  if (positions.size() <= kMostSorted) {
    sorted = positions;
    std::sort(sorted.begin(), sorted.end());
  }
  const std::vector<int>& at = sorted.empty() ? positions : sorted;
  return std::adjacent_find(at.begin(), at.end(), std::greater_equal<>()) != at.end();
}

// For each subscript c(count, from, by) if it is a run within its extent, and otherwise NULL.
Rcpp::List as_runs(SEXP subscripts, const std::vector<double>& extents) {
  Rcpp::List runs(XLENGTH(subscripts));
  for (R_xlen_t k = 0; k < runs.size(); ++k) {
    if (const std::optional<Run> run = run_of(VECTOR_ELT(subscripts, k), extents.at(k))) {
      runs[k] = Rcpp::NumericVector{run->count, run->from, run->by};
    }
  }
  return runs;
}
CUARRAY_EXPORT_PLAIN(as_runs);
CUARRAY_EXPORT_PLAIN(subscripts_in);

}  // namespace

SEXP subscripts_in(SEXP frame, int count) {
  return with_r([&] {
    static std::vector<SEXP> symbols;
    SEXP values = PROTECT(Rf_allocVector(VECSXP, count));
    for (int k = 0; k < count; ++k) {
      if (static_cast<std::size_t>(k) == symbols.size()) {
        std::array<char, 16> name{'.', '.'};
        std::to_chars(&name[2], &name.back(), k + 1);
        symbols.push_back(Rf_install(name.data()));
      }
      const Binding found = dot_binding(k, frame);
      const bool is_empty =
          found.kind == Binding::missing ||
          (found.kind == Binding::delayed && is_missing(found.value, found.scope));
      SET_VECTOR_ELT(values, k, is_empty ? R_MissingArg : Rf_eval(symbols[k], frame));
    }
    UNPROTECT(1);
    return values;
  });
}

std::optional<PlainSelection> PlainSelection::of(SEXP x, SEXP subscripts) {
  SEXP dim = Rf_getAttrib(x, R_DimSymbol);
  const R_xlen_t count = XLENGTH(subscripts);
  // A lone subscript that is a matrix may hold coordinates.
  if (count == 1 ? Rf_isMatrix(VECTOR_ELT(subscripts, 0)) != FALSE
                 : count == 0 || count != Rf_length(dim)) {
    return std::nullopt;
  }
  PlainSelection found;
  found.picks_.reserve(count);
  for (R_xlen_t k = 0; k < count; ++k) {
    const Length extent = count == 1 ? XLENGTH(x) : INTEGER_ELT(dim, k);
    std::optional<Run> run = run_of(VECTOR_ELT(subscripts, k), static_cast<double>(extent));
    if (!run) {
      std::vector<int> listed = listed_positions(VECTOR_ELT(subscripts, k), extent);
      if (listed.empty()) {
        return std::nullopt;
      }
      const auto size = static_cast<Length>(listed.size());
      if (run = progression(listed.data(), size); !run) {
        found.picks_.push_back({extent, size, 0, 1, nullptr});
        found.listed_.resize(count);
        found.listed_[k] = std::move(listed);
        continue;
      }
    }
    found.picks_.push_back({extent, static_cast<Length>(run->count),
                            static_cast<Length>(run->from) - 1, static_cast<Length>(run->by),
                            nullptr});
  }
  return found;
}

Length PlainSelection::offset(std::size_t dimension, Length k) const {
  return listed_.empty() || listed_[dimension].empty()
             ? picks_[dimension].start + k * picks_[dimension].step
             : listed_[dimension][k] - 1;
}

Selection PlainSelection::uploaded() const {
  Selection selection = picks_;
  for (std::size_t k = 0; k < listed_.size(); ++k) {
    if (!listed_[k].empty()) {
      selection[k].positions = upload(DType::integer, listed_[k].data(), picks_[k].count);
      selection[k].may_repeat = may_repeat(listed_[k]);
    }
  }
  return selection;
}

Selection selection_of(SEXP picks, const std::vector<double>& extents) {
  Selection selection(extents.size());
  for (std::size_t k = 0; k < extents.size(); ++k) {
    SEXP pick = VECTOR_ELT(picks, static_cast<R_xlen_t>(k));
    Subscript& subscript = selection[k];
    subscript.extent = static_cast<Length>(extents[k]);
    if (TYPEOF(pick) == REALSXP) {
      subscript.count = static_cast<Length>(REAL(pick)[0]);
      subscript.start = static_cast<Length>(REAL(pick)[1]) - 1;
      subscript.step = static_cast<Length>(REAL(pick)[2]);
    } else {
      subscript.positions = operand(VECTOR_ELT(pick, 1));
      subscript.count = subscript.positions->length;
      subscript.may_repeat = Rcpp::as<bool>(VECTOR_ELT(pick, 2));
    }
  }
  return selection;
}

}  // namespace cuarray::r
