// Following code is many times slower than R's byte code. So each call and loop keeps an account of
// the steps that it has taken since the device last gained by it, and one that has taken too many
// is left to R, and tried again at growing intervals.
#pragma once

#include <cstdint>

#include "r/scope_sight.h"

namespace cuarray::r {

class Site {
 public:
  // A call of `callee`, a loop or a callback. What it has in sight makes it a different site.
  Site(SEXP code, SEXP callee, Sight sight);

  // Whether to follow this run. It ends at finish() or at the next begin().
  bool begin();
  void finish();

 private:
  std::uint64_t key_;
  std::uint64_t steps_ = 0;
  std::uint64_t gains_ = 0;
  bool is_running_ = false;
};

// Whether this with_gpu() has not been asked about such code before.
bool is_new_code(SEXP code);

// Whether to follow the code of an outermost with_gpu(). A small problem that comes again and
// again, as in a loop around with_gpu(), has an account too.
bool open_whole_scope(SEXP code, SEXP env, double min_size);
void close_whole_scope();

void forget_sites();

}  // namespace cuarray::r
