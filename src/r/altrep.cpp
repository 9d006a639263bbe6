#include "r/altrep.h"

#include <R_ext/Altrep.h>

#include <array>

#include "r/host_access.h"
#include "r/owner.h"
#include "r/saving.h"

namespace cuarray::r {
namespace {

R_altrep_class_t logical_class;
R_altrep_class_t integer_class;
R_altrep_class_t double_class;
R_altrep_class_t complex_class;

// Wrappers pass on the question for a data pointer, which tells us what they wrap.
thread_local SEXP last_asked = nullptr;

R_altrep_class_t class_for(DType type) {
  switch (type) {
    case DType::logical:
      return logical_class;
    case DType::integer:
      return integer_class;
    case DType::float32:
    case DType::float64:
      return double_class;
    case DType::cfloat:
    case DType::complex:
      return complex_class;
    case DType::index:
      break;
  }
  unexpected_type(type, "an R vector");
}

R_xlen_t length_of(SEXP x) { return array_of(x).length(); }

const void* pointer_or_null(SEXP x) {
  last_asked = x;
  return array_of(x).host();
}

// Null leaves it to R to copy the host's values.
SEXP duplicate(SEXP x, Rboolean /*deep*/) {
  const Array& array = array_of(x);
  // The scope's data that the host has read stays there, and does not come down again.
  if (!array.node() || (array.is_scoped() && array.host() != nullptr) || array.host_changed()) {
    return nullptr;
  }
  SEXP copy = new_vector(array.node(), array.is_scoped());
  array_of(copy).holds_exact_integers = array.holds_exact_integers;
  return copy;
}

template <class T>
T element(SEXP x, R_xlen_t offset) {
  const auto* all = static_cast<const T*>(array_of(x).host());
  return all != nullptr ? all[offset] : *static_cast<const T*>(host_element(x, offset, sizeof(T)));
}

template <class T>
R_xlen_t region(SEXP x, R_xlen_t first, R_xlen_t wanted, T* out) {
  const R_xlen_t count = std::min(wanted, length_of(x) - first);
  for (R_xlen_t k = 0; k < count; ++k) {
    out[k] = element<T>(x, first + k);
  }
  return count;
}

}  // namespace

void register_array_classes(DllInfo* dll) {
  logical_class = R_make_altlogical_class("logical_array", "cuarray", dll);
  integer_class = R_make_altinteger_class("integer_array", "cuarray", dll);
  double_class = R_make_altreal_class("double_array", "cuarray", dll);
  complex_class = R_make_altcomplex_class("complex_array", "cuarray", dll);
  for (const R_altrep_class_t each : {logical_class, integer_class, double_class, complex_class}) {
    R_set_altrep_Length_method(each, length_of);
    R_set_altrep_Duplicate_method(each, duplicate);
    R_set_altrep_Serialized_state_method(each, saved_state);
    R_set_altrep_Unserialize_method(each, from_saved_state);
    R_set_altvec_Dataptr_method(each, host_pointer);
    R_set_altvec_Dataptr_or_null_method(each, pointer_or_null);
  }
  R_set_altlogical_Elt_method(logical_class, element<int>);
  R_set_altlogical_Get_region_method(logical_class, region<int>);
  R_set_altinteger_Elt_method(integer_class, element<int>);
  R_set_altinteger_Get_region_method(integer_class, region<int>);
  R_set_altreal_Elt_method(double_class, element<double>);
  R_set_altreal_Get_region_method(double_class, region<double>);
  R_set_altcomplex_Elt_method(complex_class, element<Rcomplex>);
  R_set_altcomplex_Get_region_method(complex_class, region<Rcomplex>);
}

SEXPTYPE vector_type(DType type) {
  switch (type) {
    case DType::logical:
      return LGLSXP;
    case DType::integer:
      return INTSXP;
    case DType::float32:
    case DType::float64:
      return REALSXP;
    case DType::cfloat:
    case DType::complex:
      return CPLXSXP;
    case DType::index:
      break;
  }
  unexpected_type(type, "an R vector");
}

SEXP new_vector(const NodePtr& node, bool is_scoped) {
  // Much memory must go back even if cuarray is not called again. The scope's ends on the host.
  constexpr std::size_t kMuchBytes = std::size_t{256} << 10;
  const bool holds_much = node->bytes() >= kMuchBytes && (is_scoped || node->is_stored());
  SEXP vector =
      R_new_altrep(class_for(node->type), PROTECT(new_owner(node, holds_much)), R_NilValue);
  if (is_scoped) {
    array_of(vector).join_scope();
  }
  UNPROTECT(1);
  return vector;
}

SEXP find_own_vector(SEXP x) {
  if (ALTREP(x) == 0 || Rf_isVectorAtomic(x) == FALSE) {
    return nullptr;
  }
  if (R_altrep_inherits(x, double_class) == TRUE) {
    return array_of(x).node() ? x : nullptr;
  }
  last_asked = nullptr;
  DATAPTR_OR_NULL(x);
  const bool whole = last_asked != nullptr && TYPEOF(last_asked) == TYPEOF(x) &&
                     length_of(last_asked) == XLENGTH(x) && array_of(last_asked).node();
  return whole ? last_asked : nullptr;
}

}  // namespace cuarray::r
