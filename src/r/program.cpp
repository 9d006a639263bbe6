// Routines for users' kernels, and for the translation of R functions into them.
#include "core/fusion/program.h"

#include <algorithm>
#include <string>

#include "core/base/error.h"
#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "cpu/program.h"
#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

using Texts = std::vector<std::string>;
using Numbers = std::vector<double>;

std::string unused_path() { return Rcpp::as<std::string>(call_package("unused_kernel_path")); }

void build_library(const std::string& source, const std::string& library) {
  const Rcpp::Shield<SEXP> paths(Rcpp::wrap(Texts{source, library}));
  call_package("compile_on_host", paths);
}

// What a translation depends on, for each value: its type, its rank and whether it has one element.
// It is NULL if any is not an operand.
SEXP kernel_signature(SEXP list) {
  std::string signature = "s";
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t k = 0; k < Rf_xlength(list); ++k) {
    SEXP x = VECTOR_ELT(list, k);
    if (!is_operand(x)) {
      return R_NilValue;
    }
    signature += names == R_NilValue ? std::to_string(Rf_length(Rf_getAttrib(x, R_DimSymbol))) +
                                           (XLENGTH(x) == 1 ? "." : ":")
                                     : std::string(CHAR(STRING_ELT(names, k))) + "=";
    signature += type_name(operand_type(x));
    signature += names != R_NilValue && XLENGTH(x) == 1 && Rf_isObject(x) == FALSE ? ".," : ",";
  }
  return Rcpp::wrap(signature);
}
CUARRAY_EXPORT_PLAIN(kernel_signature);

// Whether the names of a list still stand for its functions.
SEXP finds_functions(SEXP functions, SEXP scope) {
  return with_r([&] {
    SEXP names = Rf_getAttrib(functions, R_NamesSymbol);
    bool same = true;
    for (R_xlen_t k = 0; same && k < XLENGTH(functions); ++k) {
      same = Rf_findFun(Rf_installTrChar(STRING_ELT(names, k)), scope) == VECTOR_ELT(functions, k);
    }
    return Rf_ScalarLogical(same ? TRUE : FALSE);
  });
}
CUARRAY_EXPORT_PLAIN(finds_functions);

std::string described_shape(SEXP x) {
  return Rcpp::as<std::string>(call_package("describe_shape", x));
}

// Of two arguments of the result's length, the one that gives it more attributes, or the first.
SEXP better_model(SEXP model, SEXP x) {
  const auto rank = [](SEXP v) {
    const auto has = [v](SEXP name) { return Rf_getAttrib(v, name) != R_NilValue; };
    return has(R_DimSymbol) ? (has(R_DimNamesSymbol) ? 3 : 2)
                            : static_cast<int>(has(R_NamesSymbol));
  };
  if (rank(model) >= 2 && rank(x) >= 2 &&
      !same_shape(Rf_getAttrib(model, R_DimSymbol), Rf_getAttrib(x, R_DimSymbol))) {
    throw Error(Fault::shape,
                "non-conformable arrays: " + described_shape(model) + " and " + described_shape(x));
  }
  return rank(x) > rank(model) ? x : model;
}

Rcpp::List recycled_shape(SEXP list) {
  Length count = 1;
  for (R_xlen_t k = 0; k < Rf_xlength(list); ++k) {
    const Length length = XLENGTH(VECTOR_ELT(list, k));
    count = count == 0 || length == 0 ? 0 : std::max(count, length);
  }
  SEXP model = R_NilValue;
  bool uneven = false;
  for (R_xlen_t k = 0; k < Rf_xlength(list); ++k) {
    SEXP x = VECTOR_ELT(list, k);
    model = XLENGTH(x) == count ? better_model(model, x) : model;
    uneven = uneven || (count > 0 && count % XLENGTH(x) != 0);
  }
  if (uneven) {
    warn("longer argument not a multiple of length of shorter");
  }
  SEXP dim = Rf_getAttrib(model, R_DimSymbol);
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("count") = static_cast<double>(count),
      Named("attributes") = Rcpp::List::create(
          Named("dim") = dim, Named("dimnames") = Rf_getAttrib(model, R_DimNamesSymbol),
          Named("names") = dim == R_NilValue ? Rf_getAttrib(model, R_NamesSymbol) : R_NilValue));
}
CUARRAY_EXPORT_PLAIN(recycled_shape);

std::string promoted_type(const Texts& types) {
  DType type = DType::logical;
  for (const std::string& name : types) {
    type = promote(type, type_named(name));
  }
  return type_name(type);
}
CUARRAY_EXPORT_PLAIN(promoted_type);

// An operation's identifier, the type to which it brings these operands, and that of its result.
Texts operation_form(const std::string& name, const Texts& types) {
  const Op op = op_named(name);
  const DType operands = operand_type(op, type_named(types.front()), type_named(types.back()));
  return {info(op).identifier, type_name(operands), type_name(result_type(op, operands))};
}
CUARRAY_EXPORT_PLAIN(operation_form);

// R/kernel-run.R describes a program's fields.
enum Field : std::uint8_t { kSource, kFlags, kInputTypes, kResultTypes };
enum Flag : std::uint8_t { kFast, kMayFail, kUnchecked, kLoops, kDry };

DType type_at(SEXP program, Field field, R_xlen_t k) {
  return type_named(CHAR(STRING_ELT(VECTOR_ELT(program, field), k)));
}

ProgramCall call_of(SEXP program, SEXP inputs, double count) {
  const int* flags = LOGICAL_RO(VECTOR_ELT(program, kFlags));
  cpu::set_host_compiler({unused_path, build_library});
  ProgramCall call;
  call.source = CHAR(STRING_ELT(VECTOR_ELT(program, kSource), 0));
  call.allows_fma = flags[kFast] != 0;
  call.may_fail = flags[kMayFail] != 0;
  call.is_unchecked = flags[kUnchecked] != 0;
  call.loops = flags[kLoops] != 0;
  call.is_dry_run = flags[kDry] != 0;
  call.count = checked_length(count);
  if (Rf_xlength(inputs) > Program::kMaxInputs) {
    throw Error(Fault::compile, "a kernel can have up to " + std::to_string(Program::kMaxInputs) +
                                    " arguments and captured numbers");
  }
  for (R_xlen_t k = 0; k < Rf_xlength(inputs); ++k) {
    const NodePtr values = recycle(operand(VECTOR_ELT(inputs, k)), call.count);
    call.inputs.push_back(convert(values, type_at(program, kInputTypes, k)));
  }
  return call;
}

// Gives the list of results; or, if a check failed, its 1-based position and its number.
SEXP map_program(SEXP program, SEXP inputs, SEXP arrays, double count, SEXP attributes,
                 const Numbers& key_pieces) {
  ProgramCall call = call_of(program, inputs, count);
  call.key = random_key(key_pieces);
  for (R_xlen_t k = 0; k < Rf_xlength(arrays); ++k) {
    call.arrays.push_back(operand(VECTOR_ELT(arrays, k)));
  }
  std::vector<NodePtr> results;
  for (R_xlen_t k = 0; k < XLENGTH(VECTOR_ELT(program, kResultTypes)); ++k) {
    results.push_back(uninitialised(type_at(program, kResultTypes, k), call.count));
    call.arrays.push_back(results.back());
  }
  const auto size = static_cast<R_xlen_t>(results.size());
  const Rcpp::Shield<SEXP> list(with_r([&] { return Rf_allocVector(VECSXP, size); }));
  const auto dress_results = [&] {
    for (R_xlen_t k = 0; k < size; ++k) {
      SET_VECTOR_ELT(list, k, new_array(results[k], attributes));
    }
  };
  if (const std::optional<ProgramFailure> failure = run_program(call, dress_results)) {
    return Rcpp::wrap(Numbers{static_cast<double>(failure->position + 1), 1.0 * failure->check});
  }
  return list;
}
CUARRAY_EXPORT(map_program);

// Reduces the middle one of three extents, to `width` values for each output.
SEXP fold_program(SEXP program, SEXP inputs, const Numbers& extents, int width) {
  ProgramCall call = call_of(program, inputs, extents.at(0) * extents.at(1) * extents.at(2));
  call.reduction = {Reducer::Sum, false, checked_length(extents[0]), checked_length(extents[1]),
                    checked_length(extents[2])};
  const NodePtr out =
      uninitialised(type_at(program, kResultTypes, 0), call.reduction->outputs() * width);
  call.arrays.push_back(out);
  run_program(call);
  return new_array(out, R_NilValue);
}
CUARRAY_EXPORT(fold_program);

}  // namespace
}  // namespace cuarray::r
