// The cell that all copies of a gpuBuffer share: an external pointer that protects one R value.
// R serialises that value with the pointer, so a saved buffer keeps its contents.
#include "core/error.h"
#include "r/bridge.h"

namespace cuarray::r {
namespace {

void require_cell(SEXP cell) {
  if (TYPEOF(cell) != EXTPTRSXP) {
    throw Error(Fault::argument, "the gpuBuffer has no valid 'ptr'");
  }
}

SEXP new_cell(SEXP state) {
  return with_r([&] {
    SEXP cell = R_MakeExternalPtr(nullptr, R_NilValue, state);
    // identical() compares addresses, so each cell gets one of its own.
    R_SetExternalPtrAddr(cell, cell);
    return cell;
  });
}
CUARRAY_EXPORT_PLAIN(new_cell);

SEXP read_cell(SEXP cell) {
  require_cell(cell);
  return R_ExternalPtrProtected(cell);
}
CUARRAY_EXPORT_PLAIN(read_cell);

void write_cell(SEXP cell, SEXP state) {
  require_cell(cell);
  R_SetExternalPtrProtected(cell, state);
}
CUARRAY_EXPORT_PLAIN(write_cell);

}  // namespace
}  // namespace cuarray::r
