#include "r/host_access.h"

#include <algorithm>
#include <mutex>
#include <thread>

#include "r/altrep.h"

namespace cuarray::r {
namespace {

// Checking a copy this small for writes is cheaper than finding out who might write to it.
constexpr std::size_t kAlwaysCheckedBytes = 8192;

const std::thread::id main_thread = std::this_thread::get_id();
// Other packages' threads may ask for several arrays at once, and the engine serves one.
std::recursive_mutex engine_mutex;
// Set while the data-pointer method is only being used to fetch one element's block.
Length wanted_element = -1;

// The engine, held from inside an ALTREP method, where R's collector must not run.
struct Exclusive {
  std::lock_guard<std::recursive_mutex> lock{engine_mutex};
  CollectorPause pause;
};

// Applies cuarray.fallback, once for each array.
void report_download(Array& array, Length elements) {
  const Exclusive engine;
  enter_engine();
  if (!array.download_reported && std::min(elements, array.length()) > kFewElements) {
    call_package("before_host_access",
                 with_r([&] { return Rf_ScalarReal(static_cast<double>(array.length())); }));
    array.download_reported = true;
  }
}

void fetch(Array& array, bool writable) {
  const Exclusive engine;
  array.fetch_all();
  if (writable) {
    array.lend();
  }
}

// Another thread can use neither R's conditions nor its call stack.
void* pointer_for_thread(Array& array, bool writable) {
  try {
    if (array.host() == nullptr || (writable && !array.is_lent())) {
      fetch(array, writable);
    }
    if (writable) {
      array.borrowers.note_thread();
    }
  } catch (const std::exception&) {
    // The caller will use the pointer whatever it is, and no value would be right.
    std::terminate();
  }
  return array.host();
}

}  // namespace

bool is_r_thread() { return std::this_thread::get_id() == main_thread; }

void* host_pointer(SEXP own_vector, Rboolean writable) {
  Array& array = array_of(own_vector);
  if (!array.node()) {
    return array.host();
  }
  if (!is_r_thread()) {
    return pointer_for_thread(array, writable != FALSE);
  }
  if (wanted_element >= 0) {
    const Length offset = std::exchange(wanted_element, -1);
    guarded([&] {
      report_download(array, array.elements_read);
      if (array.in_block(offset) == nullptr) {
        const Exclusive engine;
        array.fetch_block(offset);
      }
    });
    return nullptr;
  }
  if (array.host() == nullptr) {
    guarded([&] {
      report_download(array, array.length());
      fetch(array, false);
    });
  }
  if (writable != FALSE && array.is_scoped()) {
    // R asks for such a pointer at each element, so this must not stay a vector that needs
    // watching.
    array.leave_scope();
  } else if (writable != FALSE) {
    guarded([&] {
      if (!array.is_lent()) {
        fetch(array, true);
      }
      if (array.host_bytes() > kAlwaysCheckedBytes) {
        array.borrowers.note_caller();
      }
    });
  }
  return array.host();
}

const void* host_element(SEXP own_vector, Length offset, std::size_t element_size) {
  Array& array = array_of(own_vector);
  if (!is_r_thread()) {
    pointer_for_thread(array, false);
  } else {
    const bool to_report = ++array.elements_read > kFewElements && array.length() > kFewElements &&
                           !array.download_reported;
    if (to_report || array.in_block(offset) == nullptr) {
      // R turns its collector off in the data-pointer method alone, so only there can R code run
      // without harm to what our caller has left unprotected.
      wanted_element = offset;
      DATAPTR_RO(own_vector);
    }
  }
  const auto* all = static_cast<const char*>(array.host());
  return all != nullptr ? all + offset * element_size : array.in_block(offset);
}

const NodePtr& current_values(SEXP own_vector) {
  Array& array = array_of(own_vector);
  if (array.is_lent()) {
    array.synchronise();
    if (array.host_bytes() > kAlwaysCheckedBytes && array.borrowers.are_done()) {
      array.revoke();
    }
  }
  return array.node();
}

}  // namespace cuarray::r
