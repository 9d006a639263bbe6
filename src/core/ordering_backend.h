// Scans, sorts and selections, as a back end does them.
#pragma once

#include "core/dtype.h"

namespace cuarray {

class Ordering {
 public:
  virtual ~Ordering() = default;
};

}  // namespace cuarray
