#include "r/classes.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <vector>

#include "r/buffer.h"
#include "r/operands.h"

namespace cuarray::r {
namespace {

SEXP kept_strings(const std::vector<std::string>& texts) {
  SEXP strings = Rf_allocVector(STRSXP, static_cast<R_xlen_t>(texts.size()));
  R_PreserveObject(strings);
  for (std::size_t k = 0; k < texts.size(); ++k) {
    SET_STRING_ELT(strings, static_cast<R_xlen_t>(k), Rf_mkChar(texts[k].c_str()));
  }
  MARK_NOT_MUTABLE(strings);
  return strings;
}

constexpr std::array<int, 4> kTypes{LGLSXP, INTSXP, CPLXSXP, REALSXP};
constexpr std::size_t kShapes = 3;

// By shape (vector, matrix, other array) and then by type. The last is "gpuArray" alone.
const std::vector<SEXP>& array_classes() {
  static const std::vector<SEXP> all = [] {
    using Names = std::vector<std::string>;
    std::vector<SEXP> made;
    for (const Names& shape : std::array<Names, kShapes>{{{}, {"matrix", "array"}, {"array"}}}) {
      for (const Names& type : std::array<Names, kTypes.size()>{
               {{"logical"}, {"integer", "numeric"}, {"complex"}, {"double", "numeric"}}}) {
        const std::string& plain = !shape.empty() ? shape[0] : type[type[0] == "double" ? 1 : 0];
        Names names{"gpuArray_" + plain, "gpuArray"};
        names.insert(names.end(), shape.begin(), shape.end());
        names.insert(names.end(), type.begin(), type.end());
        made.push_back(kept_strings(names));
      }
    }
    made.push_back(kept_strings({"gpuArray"}));
    return made;
  }();
  return all;
}

// The attribute that suits x's type and shape.
SEXP array_class_for(SEXP x) {
  const int rank = Rf_length(Rf_getAttrib(x, R_DimSymbol));
  const std::size_t shape = rank == 0 ? 0 : rank == 2 ? 1 : 2;
  const auto* type = std::find(kTypes.begin(), kTypes.end(), TYPEOF(x));
  return type == kTypes.end() ? array_classes().back()
                              : array_classes()[shape * kTypes.size() + (type - kTypes.begin())];
}
CUARRAY_EXPORT_PLAIN(array_class_for);

// In rising rank, as in R/table-rows.R.
constexpr std::array<const char*, 6> kKinds{"gpuArray",  "gpuBuffer",           "gpuSparse",
                                            "gpuBlocks", "gpuBlocksTransposed", "gpuBatch"};

constexpr int kSparseRank = 2;
// With this bit, a "dist" object on the device counts as an array.
constexpr int kTakesDist = 1 << kKinds.size();

// One bit for the kind, or 0. A QR decomposition is of the kind of its matrix.
int kind_bit(SEXP x) {
  if (TYPEOF(x) != S4SXP) {
    const bool is_qr = TYPEOF(x) == VECSXP && XLENGTH(x) > 0 && Rf_inherits(x, "qr") != FALSE;
    return is_qr ? kind_bit(VECTOR_ELT(x, 0)) : static_cast<int>(Rf_inherits(x, kKinds[0]));
  }
  // Rf_inherits() is slow on an S4 object, so it is left to subclasses.
  SEXP classes = Rf_getAttrib(x, R_ClassSymbol);
  const char* name = Rf_length(classes) > 0 ? CHAR(STRING_ELT(classes, 0)) : "";
  const auto* kind = std::find_if(kKinds.begin(), kKinds.end(),
                                  [&](const char* own) { return std::strcmp(own, name) == 0; });
  if (kind == kKinds.end()) {
    kind = std::find_if(kKinds.begin(), kKinds.end(),
                        [&](const char* own) { return Rf_inherits(x, own) != FALSE; });
  }
  return kind == kKinds.end() ? 0 : 1 << (kind - kKinds.begin());
}

SEXP token_of(const char* name) {
  SEXP token = kept_strings({});
  Rf_classgets(token, kept_strings({name}));
  return token;
}

// For UseMethod(), an object of the highest kind among `values` that has a bit in `wanted`.
SEXP leading_kind(SEXP values, int wanted) {
  static std::array<SEXP, kKinds.size()> tokens{};
  int found = 0;
  for (R_xlen_t k = 0; k < XLENGTH(values); ++k) {
    SEXP x = VECTOR_ELT(values, k);
    const bool is_dist = (wanted & kTakesDist) != 0 && Rf_inherits(x, "dist") != FALSE;
    found |= is_dist ? static_cast<int>(is_resident(x)) : kind_bit(x) & wanted;
  }
  if (found == 0) {
    return R_NilValue;
  }
  const int rank = 31 - __builtin_clz(found);
  if (tokens.at(rank) == nullptr) {
    tokens.at(rank) = token_of(kKinds.at(rank));
  }
  return tokens.at(rank);
}
CUARRAY_EXPORT_PLAIN(leading_kind);

// The same for arguments that are not ours: another package's S4 objects, or anything else.
SEXP host_kind(SEXP values) {
  static SEXP plain = token_of("plain_data");
  static SEXP foreign = token_of("foreign_data");
  for (R_xlen_t k = 0; k < XLENGTH(values); ++k) {
    if (Rf_isS4(VECTOR_ELT(values, k)) != FALSE) {
      return foreign;
    }
  }
  return plain;
}
CUARRAY_EXPORT_PLAIN(host_kind);

// Whether an argument has to be read as numbers before a method sees it.
bool is_packed_operand(SEXP x) {
  return is_buffer(x) || (TYPEOF(x) == REALSXP && Rf_inherits(x, "integer64") != FALSE);
}
CUARRAY_EXPORT_PLAIN(is_packed_operand);

bool is_packed_or_exact(SEXP x) { return is_packed_operand(x) || holds_exact_integers(x); }
CUARRAY_EXPORT_PLAIN(is_packed_or_exact);

}  // namespace

bool is_sparse(SEXP x) { return TYPEOF(x) == S4SXP && kind_bit(x) == 1 << kSparseRank; }

bool is_array_class(SEXP classes) {
  if (TYPEOF(classes) != STRSXP) {
    return false;
  }
  const std::vector<SEXP>& all = array_classes();
  if (std::find(all.begin(), all.end(), classes) != all.end()) {
    return true;
  }
  // Each has the name "gpuArray" first or second.
  static SEXP name = STRING_ELT(all.back(), 0);
  const R_xlen_t count = XLENGTH(classes);
  return count > 0 && STRING_ELT(classes, count > 1 ? 1 : 0) == name &&
         std::any_of(all.begin(), all.end(), [&](SEXP own) {
           return XLENGTH(own) == count &&
                  std::equal(STRING_PTR_RO(own), STRING_PTR_RO(own) + count,
                             STRING_PTR_RO(classes));
         });
}

// Attributes that were copied from a saved array may have brought R's S4 flag along.
SEXP with_array_class(SEXP fresh) {
  Rf_classgets(fresh, array_class_for(fresh));
  return Rf_asS4(fresh, FALSE, 0);
}

SEXP without_class(SEXP fresh) {
  Rf_setAttrib(fresh, R_ClassSymbol, R_NilValue);
  return Rf_asS4(fresh, FALSE, 0);
}

}  // namespace cuarray::r
