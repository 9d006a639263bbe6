// The loops for the table of distributions.
#include "distributions/table.h"

#include <array>

#include "cpu/steps.h"

namespace cuarray::cpu {
namespace {

template <auto Function>
void loop(const Block& block) {
  auto* out = static_cast<double*>(block.out);
  const auto* x = static_cast<const double*>(block.a);
  const auto* a = static_cast<const double*>(block.b);
  const auto* b = static_cast<const decltype(scalar::last_operand(Function))*>(block.c);
  const int flags = *static_cast<const int*>(block.d);
  for (Length k = 0; k < block.count; ++k) {
    out[k] = Function(x[k], a[k], b[k], flags);
  }
}

}  // namespace

Step distribution_step(Formula formula) {
#define CUARRAY_ROW(name, ...) Step{loop<scalar::formula_##name>},
  static constexpr std::array kSteps{CUARRAY_DISTRIBUTIONS(CUARRAY_ROW)};
#undef CUARRAY_ROW
  return kSteps.at(formula);
}

}  // namespace cuarray::cpu
