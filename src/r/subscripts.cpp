// Routines that read the subscripts of a call, and recognise those that are regular runs.

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "r/altrep.h"
#include "r/bridge.h"

namespace cuarray::r {
namespace {

struct Run {
  double count;
  double from;
  double by;
};

// The values in a frame's `...`, with R's marker in place of those that are missing.
SEXP subscripts_in(SEXP frame, int count) {
  return with_r([&] {
    SEXP values = PROTECT(Rf_allocVector(VECSXP, count));
    for (int k = 0; k < count; ++k) {
      std::array<char, 16> name{};
      std::snprintf(name.data(), name.size(), "..%d", k + 1);
      SEXP symbol = Rf_install(name.data());
      SEXP test = PROTECT(Rf_lang2(Rf_install("missing"), symbol));
      SET_VECTOR_ELT(values, k, Rf_asLogical(Rf_eval(test, frame)) == TRUE ? R_MissingArg : Rf_eval(symbol, frame));
      UNPROTECT(1);
    }
    UNPROTECT(1);
    return values;
  });
}
CUARRAY_EXPORT_PLAIN(subscripts_in);

// Whether x is a:b as R holds it before anything expands it. `example` is another such vector.
bool is_compact(SEXP x, SEXP example) {
  return ALTREP(x) != 0 && ALTREP(example) != 0 && ALTREP_CLASS(x) == ALTREP_CLASS(example) && DATAPTR_OR_NULL(x) == nullptr;
}

std::optional<Run> progression(SEXP x, SEXP example) {
  const bool numeric = TYPEOF(x) == INTSXP || TYPEOF(x) == REALSXP;
  if (!numeric || Rf_isObject(x) != FALSE || XLENGTH(x) == 0 || find_own_vector(x) != nullptr) {
    return std::nullopt;
  }
  const bool compact = is_compact(x, example);
  const void* data = DATAPTR_OR_NULL(x);
  const auto at = [&](R_xlen_t k) {
    if (TYPEOF(x) == INTSXP) {
      return scalar::widen(data != nullptr ? static_cast<const int*>(data)[k] : INTEGER_ELT(x, k));
    }
    return std::trunc(data != nullptr ? static_cast<const double*>(data)[k] : REAL_ELT(x, k));
  };
  const Run run{static_cast<double>(XLENGTH(x)), at(0), XLENGTH(x) > 1 ? at(1) - at(0) : 1};
  for (R_xlen_t k = 2; !compact && k < XLENGTH(x); ++k) {
    if (at(k) != run.from + static_cast<double>(k) * run.by) {
      return std::nullopt;
    }
  }
  return run;
}

std::optional<Run> run_of(SEXP subscript, double extent, SEXP example) {
  if (subscript == R_MissingArg) {
    return Run{extent, 1, 1};
  }
  const std::optional<Run> run = progression(subscript, example);
  if (!run || !std::isfinite(run->from + run->by) || run->by == 0) {
    return std::nullopt;
  }
  const double last = run->from + (run->count - 1) * run->by;
  const double lowest = std::min(run->from, last);
  const double highest = std::max(run->from, last);
  if (lowest >= 1 && highest <= extent) {
    return run;
  }
  // Leaving out either end leaves a run.
  if (std::fabs(run->by) == 1 && highest <= -1 && -lowest <= extent && (highest == -1 || -lowest == extent)) {
    return Run{extent - run->count, highest == -1 ? run->count + 1 : 1, 1};
  }
  return std::nullopt;
}

// For each subscript c(count, from, by) if it is a run within its extent, and otherwise NULL.
SEXP as_runs(SEXP subscripts, const std::vector<double>& extents, SEXP example) {
  return with_r([&] {
    SEXP runs = PROTECT(Rf_allocVector(VECSXP, XLENGTH(subscripts)));
    for (R_xlen_t k = 0; k < XLENGTH(subscripts); ++k) {
      if (const std::optional<Run> run = run_of(VECTOR_ELT(subscripts, k), extents[k], example)) {
        double* fields = REAL(SET_VECTOR_ELT(runs, k, Rf_allocVector(REALSXP, 3)));
        fields[0] = run->count;
        fields[1] = run->from;
        fields[2] = run->count > 1 ? run->by : 1;
      }
    }
    UNPROTECT(1);
    return runs;
  });
}
CUARRAY_EXPORT_PLAIN(as_runs);

}  // namespace
}  // namespace cuarray::r
