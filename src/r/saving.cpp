#include "r/saving.h"

#include "core/base/error.h"
#include "core/memory/transfer.h"
#include "r/altrep.h"
#include "r/classes.h"

namespace cuarray::r {
namespace {

constexpr int kFormat = 1;

bool is_one(SEXP x, int type) { return TYPEOF(x) == type && XLENGTH(x) == 1; }

[[noreturn]] void refuse(const std::string& why) {
  throw Error(Fault::argument, "cannot read a saved gpuArray: " + why);
}

// Arrays were once saved with R's S4 flag and the one class "gpuArray". This gives today's class
// to x, or to those in its elements and attributes. Nothing else may hold x, which it changes.
SEXP with_current_classes(SEXP x) {
  R_CheckStack();
  if (Rf_isVector(x) == FALSE && TYPEOF(x) != S4SXP) {
    return x;
  }
  for (R_xlen_t k = 0; TYPEOF(x) == VECSXP && ALTREP(x) == 0 && k < XLENGTH(x); ++k) {
    SET_VECTOR_ELT(x, k, with_current_classes(VECTOR_ELT(x, k)));
  }
  if (Rf_isObject(x) == FALSE) {
    return x;
  }
  static SEXP getter = Rf_install("attributes");
  SEXP all = PROTECT(Rf_eval(PROTECT(Rf_lang2(getter, x)), R_BaseEnv));
  for (R_xlen_t k = 0; k < Rf_xlength(all); ++k) {
    if (SEXP value = with_current_classes(VECTOR_ELT(all, k)); value != VECTOR_ELT(all, k)) {
      PROTECT(value);
      Rf_setAttrib(x, Rf_installTrChar(STRING_ELT(Rf_getAttrib(all, R_NamesSymbol), k)), value);
      UNPROTECT(1);
    }
  }
  if (Rf_isS4(x) != FALSE && has_array_class(x)) {
    x = with_array_class(PROTECT(Rf_shallow_duplicate(x)));
    UNPROTECT(1);
  }
  UNPROTECT(2);
  return x;
}
CUARRAY_EXPORT_PLAIN(with_current_classes);

}  // namespace

SEXP saved_state(SEXP own_vector) {
  return guarded([&]() -> SEXP {
    const CollectorPause pause;
    Array& array = array_of(own_vector);
    const NodePtr node = array.node();
    if (!node || !is_single(node->type) || array.host_changed()) {
      // Fetched here, so that R's reading it does not count as an implicit download.
      array.fetch_all();
      return nullptr;
    }
    SEXP state = with_r([&] {
      SEXP list = PROTECT(Rf_allocVector(VECSXP, 3));
      SET_VECTOR_ELT(list, 0, Rf_ScalarInteger(kFormat));
      SET_VECTOR_ELT(list, 1, Rf_mkString(type_name(node->type)));
      SET_VECTOR_ELT(list, 2,
                     Rf_allocVector(INTSXP, static_cast<R_xlen_t>(node->bytes() / sizeof(int))));
      UNPROTECT(1);
      return list;
    });
    download(node, 0, node->length, INTEGER(VECTOR_ELT(state, 2)));
    return state;
  });
}

SEXP from_saved_state(SEXP /*altrep_class*/, SEXP state) {
  return guarded([&] {
    if (TYPEOF(state) != VECSXP || XLENGTH(state) == 0 || !is_one(VECTOR_ELT(state, 0), INTSXP)) {
      refuse("it is damaged");
    }
    if (const int format = INTEGER(VECTOR_ELT(state, 0))[0]; format != kFormat) {
      refuse("it has format " + std::to_string(format) + ", which needs a newer cuarray");
    }
    if (XLENGTH(state) != 3 || !is_one(VECTOR_ELT(state, 1), STRSXP) ||
        TYPEOF(VECTOR_ELT(state, 2)) != INTSXP) {
      refuse("it is damaged");
    }
    const DType type = type_named(CHAR(STRING_ELT(VECTOR_ELT(state, 1), 0)));
    SEXP bits = VECTOR_ELT(state, 2);
    const auto words = static_cast<Length>(element_bytes(type) / sizeof(int));
    if (!is_single(type) || XLENGTH(bits) % words != 0) {
      refuse("it is damaged");
    }
    enter_engine();
    const NodePtr node = upload(type, INTEGER(bits), XLENGTH(bits) / words);
    return with_r([&] { return new_vector(node); });
  });
}

}  // namespace cuarray::r
