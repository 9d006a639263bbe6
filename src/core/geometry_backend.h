// Distances between points, as a back end does them.
#pragma once

#include "core/dtype.h"

namespace cuarray {

class Geometry {
 public:
  virtual ~Geometry() = default;
};

}  // namespace cuarray
