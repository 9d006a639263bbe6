#include "core/fork.h"

#include <pthread.h>

namespace cuarray {
namespace {

bool forked = false;

}  // namespace

void watch_for_forks() {
  pthread_atfork(nullptr, nullptr, [] { forked = true; });
}

bool in_forked_child() { return forked; }

}  // namespace cuarray
