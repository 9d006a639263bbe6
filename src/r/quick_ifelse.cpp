// The short path of ifelse(), for branches that are plain to see: arithmetic on variables that can
// neither fail, warn nor run the user's code. R/array-speculation.R judges all others.
#include "core/graph/graph.h"
#include "core/graph/reduce.h"
#include "core/tape/tape.h"
#include "cpu/first_value.h"
#include "r/bindings.h"
#include "r/quick.h"

namespace cuarray::r {
namespace {

// In rising rank.
enum class Outcome : std::uint8_t { plain, array, unknown };

class BranchReader {
 public:
  explicit BranchReader(SEXP test) : length_(XLENGTH(test)), dim_(dim_of(test)) {}

  [[nodiscard]] Outcome of_argument(SEXP symbol, SEXP frame) {
    const Binding found = binding_in(symbol, frame);
    return found.kind == Binding::delayed ? of_code(found.value, found.scope) : of_binding(found);
  }

 private:
  [[nodiscard]] Outcome of_value(SEXP x) const {
    if (!is_usual_real(x) || (XLENGTH(x) != 1 && XLENGTH(x) != length_)) {
      return Outcome::unknown;
    }
    const bool conforms =
        dim_of(x) == R_NilValue || (dim_ != R_NilValue && same_shape(dim_of(x), dim_));
    return !conforms ? Outcome::unknown : Rf_isObject(x) != FALSE ? Outcome::array : Outcome::plain;
  }

  [[nodiscard]] Outcome of_binding(const Binding& found) const {
    return found.has_value() ? of_value(found.value) : Outcome::unknown;
  }

  [[nodiscard]] Outcome of_code(SEXP code, SEXP scope) {
    if (TYPEOF(code) == LANGSXP) {
      return of_call(code, scope);
    }
    if (TYPEOF(code) != SYMSXP) {
      return of_value(code);
    }
    SEXP owner = code == R_MissingArg || code == R_DotsSymbol ? nullptr : owner_of(code, scope);
    return owner == nullptr ? Outcome::unknown : of_binding(binding_in(code, owner));
  }

  [[nodiscard]] Outcome of_call(SEXP call, SEXP scope) {
    SEXP owner =
        TYPEOF(CAR(call)) == SYMSXP && calls_left_-- > 0 ? owner_of(CAR(call), scope) : nullptr;
    if ((owner != R_BaseEnv && owner != R_BaseNamespace) ||
        Rf_isPrimitive(binding_in(CAR(call), owner).value) == FALSE) {
      return Outcome::unknown;
    }
    Outcome highest = Outcome::plain;
    int count = 0;
    for (SEXP rest = CDR(call); rest != R_NilValue; rest = CDR(rest), ++count) {
      highest =
          std::max(highest, TAG(rest) == R_NilValue ? of_code(CAR(rest), scope) : Outcome::unknown);
    }
    const std::string_view name = CHAR(PRINTNAME(CAR(call)));
    if (count == 1 && (name == "(" || name == "-")) {
      return highest;
    }
    // R's own arithmetic may warn, and the engine's does not.
    const auto is_it = [&](const OpInfo& op) { return op.operands == count && name == op.name; };
    const bool is_lazy = name != info(Op::as_logical).name &&
                         std::any_of(operation_table().begin(), operation_table().end(), is_it);
    return is_lazy && highest == Outcome::array ? highest : Outcome::unknown;
  }

  Length length_;
  SEXP dim_;
  int calls_left_ = 64;
};

// Whether some element of a mask is sure to be TRUE or FALSE. On the tape that is a guard, and
// otherwise it is found without a kernel.
bool is_surely_taken(const NodePtr& mask) {
  if (tape::is_recorded(mask)) {
    return reduce_all(operate(Op::is_na, mask), Reducer::All, false).as<double>() == 0;
  }
  const std::optional<Scalar> first = cpu::first_value(*mask);
  return first && first->as<int>() != NA_LOGICAL;
}

bool takes_a_branch(SEXP test) { return is_surely_taken(operand(test)); }
CUARRAY_EXPORT(takes_a_branch);

SEXP quick_ifelse(SEXP test, SEXP frame) {
  static const std::array names{Rf_install("yes"), Rf_install("no")};
  if (TYPEOF(test) != LGLSXP || !is_usual(test)) {
    return R_NilValue;
  }
  BranchReader reader(test);
  if (reader.of_argument(names[0], frame) == Outcome::unknown ||
      reader.of_argument(names[1], frame) == Outcome::unknown) {
    return R_NilValue;
  }
  // The frame keeps these.
  std::vector<SEXP> branches{with_r([&] { return Rf_eval(names[0], frame); }),
                             with_r([&] { return Rf_eval(names[1], frame); })};
  const NodePtr mask = operand(test);
  // A branch that no element takes has no say in the type.
  if (TYPEOF(branches[0]) != TYPEOF(branches[1]) || !is_surely_taken(mask)) {
    if (reduce_all(mask, Reducer::Any, true).as<double>() == 0) {
      branches[0] = Rf_ScalarLogical(NA_LOGICAL);
    }
    if (reduce_all(mask, Reducer::All, true).as<double>() != 0) {
      branches[1] = Rf_ScalarLogical(NA_LOGICAL);
    }
  }
  const std::vector<NodePtr> nodes = operands(branches);
  return new_array_with(
      select(mask, recycle(nodes[0], mask->length), recycle(nodes[1], mask->length)),
      [&](SEXP result) { SHALLOW_DUPLICATE_ATTRIB(result, test); });
}
CUARRAY_EXPORT(quick_ifelse);

}  // namespace
}  // namespace cuarray::r
