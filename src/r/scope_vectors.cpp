#include "r/scope_vectors.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "core/graph/graph.h"
#include "core/memory/pool.h"
#include "core/memory/transfer.h"
#include "core/runtime/runtime.h"
#include "r/host_access.h"
#include "r/operands.h"
#include "r/owner.h"
#include "r/results.h"
#include "r/scope.h"

namespace cuarray::r {
namespace {

Array* scope_array(SEXP x) {
  SEXP own = find_own_vector(x);
  return own != nullptr && array_of(own).is_scoped() ? &array_of(own) : nullptr;
}

// An upload holds its vector, so R copies that before any change. Compiled code need not, which is
// why uploads are forgotten whenever it may have run. The samples are a second guard.
struct Upload {
  SEXP vector;
  NodePtr node;
  std::array<int, 64> samples;
};

// The one that was used last is at the end.
std::vector<Upload>& uploads() {
  static auto& all = *new std::vector<Upload>;
  return all;
}

std::array<int, 64> samples_of(SEXP x, const Node& node) {
  std::array<int, 64> samples{};
  const std::size_t last = node.bytes() / sizeof(int) - 1;
  for (std::size_t k = 0; k < samples.size(); ++k) {
    samples.at(k) = static_cast<const int*>(host_data(x))[last * k / (samples.size() - 1)];
  }
  return samples;
}

void forget(std::vector<Upload>::iterator entry) {
  R_ReleaseObject(entry->vector);
  uploads().erase(entry);
}

NodePtr upload_once(SEXP x) {
  constexpr std::size_t kMostUploads = 8;
  std::vector<Upload>& all = uploads();
  // R gives a vector other attributes by wrapping it, which keeps the address of its elements.
  const void* data = host_data(x);
  const auto same = std::find_if(all.begin(), all.end(), [&](const Upload& entry) {
    return DATAPTR_OR_NULL(entry.vector) == data && TYPEOF(entry.vector) == TYPEOF(x) &&
           XLENGTH(entry.vector) == XLENGTH(x) && entry.samples == samples_of(x, *entry.node);
  });
  if (same != all.end()) {
    std::rotate(same, same + 1, all.end());
    return all.back().node;
  }
  for (auto k = static_cast<std::ptrdiff_t>(all.size()); k-- > 0;) {
    if (!MAYBE_SHARED(all[k].vector) || (k == 0 && all.size() >= kMostUploads)) {
      forget(all.begin() + k);
    }
  }
  NodePtr node = resident(x);
  with_r([&] { return kept(x); });
  all.push_back({x, node, samples_of(x, *node)});
  return node;
}

// x as a gpuArray, for a method. Floats become doubles, as they would on the host.
SEXP scope_operand(SEXP x) {
  const bool is_kept = find_own_vector(x) == nullptr && XLENGTH(x) > 0 &&
                       static_cast<double>(XLENGTH(x)) >= seed_size(scope().min_size);
  const NodePtr node = is_kept ? upload_once(x) : resident(x);
  if (is_kept) {
    // Reading one more part of some code takes as long as uploading this much.
    constexpr std::size_t kBytesPerPart = 1 << 10;
    const auto parts = static_cast<int>(node->bytes() / kBytesPerPart);
    scope().scan_credit = std::max(scope().scan_credit, parts);
  }
  return new_array_with(convert(node, double_precision(node->type)),
                        [&](SEXP array) { SHALLOW_DUPLICATE_ATTRIB(array, x); });
}
CUARRAY_EXPORT(scope_operand);

// A method's result as a vector of the scope, with these classes.
SEXP scope_result(SEXP x, SEXP classes) {
  const NodePtr node = resident(x);
  scope().has_met_arrays = true;
  return with_r([&] {
    SEXP vector = PROTECT(new_vector(node, true));
    SHALLOW_DUPLICATE_ATTRIB(vector, x);
    Rf_setAttrib(vector, R_ClassSymbol, classes);
    UNPROTECT(1);
    return vector;
  });
}
CUARRAY_EXPORT(scope_result);

bool is_scoped(SEXP x) { return scope_array(x) != nullptr; }
CUARRAY_EXPORT_PLAIN(is_scoped);

// What leave_device() would cost, in bytes of download. Some of it may be for garbage.
double scope_bytes() {
  // A lazy array needs a kernel first.
  constexpr std::size_t kBytesPerKernel = std::size_t{1} << 20;
  delete_dead_arrays();
  std::size_t bytes = 0;
  for (const Array* array : Array::scoped()) {
    if (array->host() == nullptr) {
      bytes += array->host_bytes() + (array->node()->is_stored() ? 0 : kBytesPerKernel);
    }
  }
  return static_cast<double>(bytes);
}
CUARRAY_EXPORT_PLAIN(scope_bytes);

void leave_device() {
  delete_dead_arrays();
  forget_uploads();
  if (profile().active && !Array::scoped().empty()) {
    profile().cause = {"with_gpu()", "with_gpu", ""};
  }
  // The collector would delete arrays under the loop.
  const CollectorPause pause;
  while (!Array::scoped().empty()) {
    Array::scoped().back()->leave_scope();
  }
}
CUARRAY_EXPORT_PLAIN(leave_device);

}  // namespace

bool is_only_on_device(SEXP x) {
  const Array* array = scope_array(x);
  return array != nullptr && array->host() == nullptr;
}

bool takes_small_read(SEXP x) {
  // A wait takes as long as a download of about this size.
  constexpr std::size_t kBytesPerWait = 1 << 19;
  Array& array = *scope_array(x);
  return array.small_reads++ < 4 + array.host_bytes() / kBytesPerWait;
}

SEXP as_ordinary_vector(SEXP x) {
  const Array* array = scope_array(x);
  if (array == nullptr) {
    return x;
  }
  SEXP vector = PROTECT(Rf_allocVector(TYPEOF(x), XLENGTH(x)));
  void* to = const_cast<void*>(DATAPTR_RO(vector));
  if (array->host() != nullptr) {
    std::memcpy(to, array->host(), array->host_bytes());
  } else {
    guarded([&] { download(ready_for_download(array->node()), 0, array->length(), to); });
  }
  SHALLOW_DUPLICATE_ATTRIB(vector, x);
  UNPROTECT(1);
  return vector;
}

bool has_uploads() { return !uploads().empty(); }

void forget_uploads() {
  while (has_uploads()) {
    forget(uploads().begin());
  }
}

void watch_for_scope_forks() {
  const auto prepare = [] {
    try {
      if (is_r_thread()) {
        leave_device();
      }
    } catch (...) {  // NOLINT(bugprone-empty-catch): the child's read then raises the error.
    }
  };
  pthread_atfork(prepare, nullptr, nullptr);
}

}  // namespace cuarray::r
