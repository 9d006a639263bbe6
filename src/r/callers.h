// Who has taken a writable pointer to an array's host copy, and so may still write through it.
//
// R's interpreter never keeps such a pointer while it evaluates other code. R's own packages keep
// one until their routine returns, as numericDeriv() does. Any other code may keep it for good.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

namespace cuarray::r {

class Borrowers {
 public:
  // For the data-pointer method, on R's thread and on another.
  void note_caller();
  void note_thread() { lasting_ = true; }

  // Whether none of the pointers can be used again. They are then forgotten.
  bool are_done();

 private:
  std::atomic<bool> lasting_{false};
  bool in_r_package_ = false;
  // A loop may ask for the pointer at each element, so each depth of the stack is looked at once.
  std::vector<std::uintptr_t> depths_seen_;
};

}  // namespace cuarray::r
