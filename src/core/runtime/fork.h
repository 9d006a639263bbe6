// Neither CUDA nor OpenMP's threads survive fork(), which parallel::mclapply() uses.
#pragma once

namespace cuarray {

// Called when the package is loaded.
void watch_for_forks();
// Whether this process was forked since then. Any package may have started threads in the parent.
bool was_forked();
// Whether it was forked after the back end started.
bool in_forked_child();

}  // namespace cuarray
