// Routines that extract and replace elements.
#include "core/graph/assign.h"
#include "core/graph/graph.h"
#include "core/graph/reduce.h"
#include "r/quick.h"
#include "r/subscripts.h"

namespace cuarray::r {
namespace {

SEXP extract_elements(SEXP x, SEXP picks, const std::vector<double>& extents, SEXP attributes) {
  const Selection selection = selection_of(picks, extents);
  return new_array(extract(operand(x), selection), attributes);
}
CUARRAY_EXPORT(extract_elements);

// x with `value` recycled over the selection.
SEXP with_replacement(SEXP x, const Selection& selection, SEXP value) {
  const std::vector<NodePtr> nodes = operands({x, value});
  const DType type = promote(nodes[0]->type, nodes[1]->type);
  const NodePtr result = assign(convert(nodes[0], type), selection,
                                recycle(convert(nodes[1], type), selected_count(selection)));
  return new_array_with(result, [&](SEXP fresh) { SHALLOW_DUPLICATE_ATTRIB(fresh, x); });
}

SEXP replace_elements(SEXP x, SEXP picks, const std::vector<double>& extents, SEXP value) {
  return with_replacement(x, selection_of(picks, extents), value);
}
CUARRAY_EXPORT(replace_elements);

// The labels along the dimension that subscript k of `count` picks from.
SEXP labels_for(SEXP x, int k, int count) { return count == 1 ? names_of(x) : labels_along(x, k); }

bool has_usual_labels(SEXP x) { return Rf_length(dim_of(x)) != 1 && has_usual_dimnames(x); }

// This may raise an R error.
SEXP picked_labels(SEXP x, const PlainSelection& selection, int k) {
  SEXP labels = labels_for(x, k, static_cast<int>(selection.picks().size()));
  if (labels == R_NilValue) {
    return labels;
  }
  SEXP picked = PROTECT(Rf_allocVector(STRSXP, selection.picks()[k].count));
  for (R_xlen_t at = 0; at < XLENGTH(picked); ++at) {
    SET_STRING_ELT(picked, at, STRING_ELT(labels, selection.offset(k, at)));
  }
  UNPROTECT(1);
  return picked;
}

SEXP element(SEXP x, Length position) { return single_number(operand(x), position - 1); }
CUARRAY_EXPORT(element);

SEXP plain_element(SEXP x, const PlainSelection& selection) {
  Length offset = 0;
  for (std::size_t k = selection.picks().size(); k-- > 0;) {
    offset = offset * selection.picks()[k].extent + selection.offset(k, 0);
  }
  return single_number(operand(x), offset);
}

// A single element keeps a name only if just one dimension offers one.
SEXP named_element(SEXP x, const PlainSelection& selection, int count) {
  std::vector<int> offering;
  for (int k = 0; k < count; ++k) {
    if (labels_for(x, k, count) != R_NilValue) {
      offering.push_back(k);
    }
  }
  const Rcpp::Shield<SEXP> number(plain_element(x, selection));
  return offering.size() != 1 ? SEXP{number} : with_r([&] {
    // R shares its logical scalars.
    SEXP named = PROTECT(Rf_duplicate(number));
    Rf_setAttrib(named, R_NamesSymbol, PROTECT(picked_labels(x, selection, offering[0])));
    UNPROTECT(2);
    return named;
  });
}

// This may raise an R error.
void set_picked_shape(SEXP result, SEXP x, const PlainSelection& selection,
                      const std::vector<int>& kept) {
  if (kept.size() == 1) {
    Rf_setAttrib(result, R_NamesSymbol, PROTECT(picked_labels(x, selection, kept[0])));
    UNPROTECT(1);
    return;
  }
  const auto rank = static_cast<int>(kept.size());
  SEXP dim = PROTECT(Rf_allocVector(INTSXP, rank));
  SEXP labels = PROTECT(Rf_allocVector(VECSXP, rank));
  bool is_labelled = false;
  for (int k = 0; k < rank; ++k) {
    INTEGER(dim)[k] = static_cast<int>(selection.picks()[kept[k]].count);
    SET_VECTOR_ELT(labels, k, picked_labels(x, selection, kept[k]));
    is_labelled = is_labelled || VECTOR_ELT(labels, k) != R_NilValue;
  }
  Rf_setAttrib(result, R_DimSymbol, dim);
  Rf_setAttrib(result, R_DimNamesSymbol, is_labelled ? labels : R_NilValue);
  UNPROTECT(2);
}

// The short paths of `[` and `[<-`. For an unusual case they give the list of subscripts.

SEXP quick_extract(SEXP x, SEXP frame, int count, SEXP drop) {
  const Rcpp::Shield<SEXP> subscripts(subscripts_in(frame, count));
  const bool whole = count == 1 && VECTOR_ELT(subscripts, 0) == R_MissingArg;
  const std::optional<PlainSelection> selection =
      is_operand(x) && !whole ? PlainSelection::of(x, subscripts) : std::nullopt;
  if (!selection || selected_count(selection->picks()) == 0 || !has_usual_labels(x)) {
    return subscripts;
  }
  const bool drops = Rf_asLogical(drop) != FALSE;
  std::vector<int> kept;
  for (int k = 0; k < count; ++k) {
    if (!drops || selection->picks()[k].count != 1) {
      kept.push_back(k);
    }
  }
  if (kept.empty()) {
    return named_element(x, *selection, count);
  }
  const Selection picks = selection->uploaded();
  return new_array_with(extract(operand(x), picks), [&](SEXP result) {
    set_picked_shape(rearranged(x, result), x, *selection, kept);
  });
}
CUARRAY_EXPORT(quick_extract);

// x[mask], for a mask on the device.
SEXP quick_masked(SEXP x, SEXP subscripts) {
  SEXP mask = XLENGTH(subscripts) == 1 ? VECTOR_ELT(subscripts, 0) : R_NilValue;
  if (TYPEOF(mask) != LGLSXP || !has_array_class(mask) || !is_usual(x) || !has_usual_shape(x) ||
      XLENGTH(mask) != XLENGTH(x) || names_of(x) != R_NilValue) {
    return R_NilValue;
  }
  const NodePtr test = operand(mask);
  NodePtr positions = nonzero_positions(test);
  if (reduce_all(operate(Op::is_na, test), Reducer::Any, false).as<double>() != 0) {
    positions = select(gather(test, positions), positions, positions);
  }
  return new_array(gather(operand(x), positions), R_NilValue);
}
CUARRAY_EXPORT(quick_masked);

// `[[`.
SEXP quick_element(SEXP x, SEXP frame, int count) {
  const Rcpp::Shield<SEXP> subscripts(subscripts_in(frame, count));
  const std::vector<SEXP> values = elements_of(subscripts);
  const bool usual = is_usual(x) && std::all_of(values.begin(), values.end(), count_of);
  const std::optional<PlainSelection> selection =
      usual ? PlainSelection::of(x, subscripts) : std::nullopt;
  return selection ? plain_element(x, *selection) : R_NilValue;
}
CUARRAY_EXPORT(quick_element);

// x[mask] <- a number.
SEXP with_masked(SEXP x, SEXP mask, SEXP value) {
  const NodePtr test = operand(mask);
  const std::vector<NodePtr> nodes = operands({value, x});
  return new_array_with(select(is_true(test), recycle(nodes[0], test->length), nodes[1]),
                        [&](SEXP fresh) { SHALLOW_DUPLICATE_ATTRIB(fresh, x); });
}
CUARRAY_EXPORT(with_masked);

SEXP quick_replace(SEXP x, SEXP frame, int count, SEXP value) {
  const Rcpp::Shield<SEXP> subscripts(subscripts_in(frame, count));
  if (!is_operand(x) || !is_operand(value) || XLENGTH(value) == 0) {
    return subscripts;
  }
  if (SEXP mask = count == 1 ? VECTOR_ELT(subscripts, 0) : R_NilValue;
      TYPEOF(mask) == LGLSXP && is_usual(mask) && XLENGTH(mask) == XLENGTH(x) &&
      XLENGTH(value) == 1) {
    return with_masked(x, mask, value);
  }
  const std::optional<PlainSelection> selection = PlainSelection::of(x, subscripts);
  if (selection && selected_count(selection->picks()) % XLENGTH(value) == 0) {
    return with_replacement(x, selection->uploaded(), value);
  }
  return subscripts;
}
CUARRAY_EXPORT(quick_replace);

}  // namespace
}  // namespace cuarray::r
