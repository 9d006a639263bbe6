// Neither CUDA nor OpenMP's threads survive fork(), which parallel::mclapply() uses.
#pragma once

namespace cuarray {

void watch_for_forks();
// Whether this process was forked after watch_for_forks().
bool in_forked_child();

}  // namespace cuarray
