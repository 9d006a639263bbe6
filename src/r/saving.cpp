#include "r/saving.h"

#include "core/error.h"
#include "core/transfer.h"
#include "r/altrep.h"

namespace cuarray::r {
namespace {

constexpr int kFormat = 1;

bool is_one(SEXP x, int type) { return TYPEOF(x) == type && XLENGTH(x) == 1; }

[[noreturn]] void refuse(const std::string& why) {
  throw Error(Fault::argument, "cannot read a saved gpuArray: " + why);
}

}  // namespace

SEXP saved_state(SEXP own_vector) {
  return guarded([&]() -> SEXP {
    const CollectorPause pause;
    Array& array = array_of(own_vector);
    const NodePtr node = array.node();
    if (!is_single(node->type) || array.host_changed()) {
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
