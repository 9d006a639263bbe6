// Fourier transforms and convolutions, as a back end does them.
#pragma once

#include "core/dtype.h"

namespace cuarray {

class Signals {
 public:
  virtual ~Signals() = default;
};

}  // namespace cuarray
