// What R calls when it loads the library. It does not touch the GPU.
#include <R_ext/Visibility.h>

#include "core/runtime/fork.h"
#include "r/altrep.h"
#include "r/bridge.h"
#include "r/cell.h"
#include "r/client.h"
#include "r/padded_names.h"
#include "r/plain_vector.h"
#include "r/scope_vectors.h"

extern "C" attribute_visible void R_init_cuarray(DllInfo* dll) {
  cuarray::watch_for_forks();
  cuarray::r::watch_for_scope_forks();
  cuarray::r::register_routines(dll);
  cuarray::r::register_array_classes(dll);
  cuarray::r::register_client_routines();
  cuarray::r::register_padded_names(dll);
  cuarray::r::register_cell_caches(dll);
  cuarray::r::register_plain_vectors(dll);
}
