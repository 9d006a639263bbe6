// The loops for the table of draws.
#include "random/table.h"

#include <array>

#include "cpu/steps.h"

namespace cuarray::cpu {
namespace {

template <double (*Function)(unsigned long long, double, double, unsigned long long,
                             scalar::Normals&)>
void loop(const Block& block) {
  auto* out = static_cast<double*>(block.out);
  const auto* position = static_cast<const Length*>(block.a);
  const auto* a = static_cast<const double*>(block.b);
  const auto* b = static_cast<const double*>(block.c);
  const auto key = scalar::same_bits<unsigned long long>(*static_cast<const double*>(block.d));
  scalar::Normals normals;
  for (Length k = 0; k < block.count; ++k) {
    out[k] = Function(position[k], a[k], b[k], key, normals);
  }
}

}  // namespace

Step draw_step(Formula formula) {
#define CUARRAY_ROW(name, ...) Step{loop<scalar::formula_##name>},
  static constexpr std::array kSteps{CUARRAY_DRAWS(CUARRAY_ROW)};
#undef CUARRAY_ROW
  return kSteps.at(formula);
}

}  // namespace cuarray::cpu
