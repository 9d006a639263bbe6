#include "core/graph/formula.h"

#include <algorithm>
#include <string>
#include <utility>

#include "core/base/error.h"
#include "core/fusion/limits.h"
#include "core/graph/graph.h"
#include "core/tape/rules.h"
#include "distributions/table.h"
#include "random/table.h"

namespace cuarray {
namespace {

NodePtr formula(Kind kind, const std::vector<const char*>& names, std::string_view name,
                const std::vector<NodePtr>& operands, Scalar setting) {
  const auto row = std::find(names.begin(), names.end(), name);
  if (row == names.end()) {
    throw Error(Fault::argument, "no formula is named '" + std::string(name) + "'");
  }
  auto node = std::make_shared<Node>(kind, DType::float64, operands.front()->length);
  for (std::size_t k = 0; k < operands.size(); ++k) {
    require_same_length(operands.front(), operands[k]);
    node->inputs.at(k) = widened(operands[k]);
  }
  node->formula = static_cast<Formula>(row - names.begin());
  node->value = setting;
  return within_fusion_limits(std::move(node));
}

}  // namespace

NodePtr widened(const NodePtr& x) {
  return convert(x, is_complex(x->type) ? DType::complex : DType::float64);
}

#define CUARRAY_ROW(name, ...) #name,
const std::vector<const char*>& distribution_names() {
  static const std::vector<const char*> names{CUARRAY_DISTRIBUTIONS(CUARRAY_ROW)};
  return names;
}

const std::vector<const char*>& draw_names() {
  static const std::vector<const char*> names{CUARRAY_DRAWS(CUARRAY_ROW)};
  return names;
}
#undef CUARRAY_ROW

bool draw_loops(Formula formula) {
#define CUARRAY_ROW(name, loops, ...) loops,
  static constexpr std::array kLoops{CUARRAY_DRAWS(CUARRAY_ROW)};
#undef CUARRAY_ROW
  return kLoops.at(formula);
}

NodePtr distribution(std::string_view name, const NodePtr& x, const NodePtr& a, const NodePtr& b,
                     int flags) {
  if (tape::is_recorded(x, a, b)) {
    return tape::record_distribution(name, {x, a, b}, flags);
  }
  return formula(Kind::distribution, distribution_names(), name, {x, a, b}, Scalar(flags));
}

NodePtr draw(std::string_view name, const NodePtr& a, const NodePtr& b, std::uint64_t key,
             const NodePtr& positions) {
  if (tape::is_recorded(a, b, positions) || (!positions && tape::draws_for_slices())) {
    return tape::record_draw(name, a, b, key, positions);
  }
  return formula(Kind::draw, draw_names(), name, positions ? Nodes{a, b, positions} : Nodes{a, b},
                 Scalar(key));
}

}  // namespace cuarray
