// Dense factorisations and solves, as a back end does them.
#pragma once

#include "core/dtype.h"

namespace cuarray {

class Algebra {
 public:
  virtual ~Algebra() = default;
};

}  // namespace cuarray
