// One element of a graph on either back end, worked out by the host.
#pragma once

#include <optional>

#include "core/graph/node.h"

namespace cuarray::cpu {

// It reads single elements, and compiles and launches nothing. Its last digit need not be the
// device's. There is none for an empty node, or for one that needs other work first.
std::optional<Scalar> first_value(const Node& node);

}  // namespace cuarray::cpu
