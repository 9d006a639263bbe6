#include "core/runtime/fork.h"

#include <pthread.h>

#include "core/runtime/counters.h"
#include "core/runtime/runtime.h"

namespace cuarray {
namespace {

bool forked = false;
bool inherited_backend = false;

}  // namespace

void watch_for_forks() {
  pthread_atfork(nullptr, nullptr, [] {
    forked = true;
    inherited_backend = has_backend();
    // Its log would be lost.
    profile().active = false;
  });
}

bool was_forked() { return forked; }

bool in_forked_child() { return inherited_backend; }

}  // namespace cuarray
