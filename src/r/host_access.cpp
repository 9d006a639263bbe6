#include "r/host_access.h"

#include <algorithm>
#include <mutex>
#include <thread>

#include "r/altrep.h"
#include "r/call_stack.h"

namespace cuarray::r {
namespace {

// Checking a copy this small for writes is cheaper than finding out who might write to it.
constexpr std::size_t kAlwaysCheckedBytes = 8192;

const std::thread::id main_thread = std::this_thread::get_id();
// Other packages' threads may ask for several arrays at once, and the engine serves one.
std::recursive_mutex engine_mutex;
// Set while the data-pointer method is only being used to fetch one element's block.
Length wanted_element = -1;

bool on_main_thread() { return std::this_thread::get_id() == main_thread; }

// data2 holds a flag that R clears when the call that borrowed the pointer returns.
bool borrower_returned(SEXP x) {
  SEXP running = R_altrep_data2(x);
  return running != R_NilValue && RAW(running)[0] == 0;
}

void end_loan(SEXP running) { RAW(running)[0] = 0; }
CUARRAY_EXPORT_PLAIN(end_loan);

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

void watch_borrower(SEXP x) {
  with_r([&] {
    R_set_altrep_data2(x, Rf_allocVector(RAWSXP, 1));
    RAW(R_altrep_data2(x))[0] = 1;
    return R_NilValue;
  });
  call_package("watch_borrower", R_altrep_data2(x));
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
  } catch (const std::exception&) {
    // The caller will use the pointer whatever it is, and no value would be right.
    std::terminate();
  }
  return array.host();
}

}  // namespace

void* host_pointer(SEXP own_vector, Rboolean writable) {
  Array& array = array_of(own_vector);
  if (!on_main_thread()) {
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
  if (writable != FALSE) {
    if (!array.is_lent() || array.borrower_stack == 0 || borrower_returned(own_vector)) {
      array.borrower_stack = 0;
      guarded([&] {
        fetch(array, true);
        if (array.host_bytes() > kAlwaysCheckedBytes) {
          watch_borrower(own_vector);
        }
      });
    }
    array.borrower_stack = std::max(array.borrower_stack, stack_position());
  }
  return array.host();
}

const void* host_element(SEXP own_vector, Length offset, std::size_t element_size) {
  Array& array = array_of(own_vector);
  if (!on_main_thread()) {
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
    // R's own primitives never keep a pointer to an operand while they evaluate other code.
    if (array.host_bytes() > kAlwaysCheckedBytes &&
        (borrower_returned(own_vector) || stack_position() > array.borrower_stack ||
         !other_package_runs_above(array.borrower_stack))) {
      array.revoke();
      array.borrower_stack = 0;
    }
  }
  return array.node();
}

}  // namespace cuarray::r
