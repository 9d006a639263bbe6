// The border between R and C++. Exceptions become classed conditions here, and R's errors become
// exceptions, so that neither jumps over the other's clean-up.
#pragma once

#include <Rcpp/Lightest>

#include <exception>
#include <string>
#include <type_traits>
#include <utility>

#include "core/base/dtype.h"

namespace cuarray::r {

// As Rcpp::unwindProtect(), but with no new R object for each call.
SEXP unwind_protect(SEXP (*work)(void* data), void* data);

// Runs code that may raise an R error. That code must not own objects with destructors.
template <class Work>
SEXP with_r(Work work) {
  return unwind_protect([](void* data) -> SEXP { return (*static_cast<Work*>(data))(); }, &work);
}

// Calls one of the package's R functions.
SEXP call_package(const char* name, SEXP argument = nullptr);
void warn(const char* message);

// An exception, in a form that needs no destructor.
class Failure {
 public:
  void take_current() noexcept;
  [[noreturn]] void raise() const;

 private:
  SEXP jump_ = nullptr;
  bool interrupted_ = false;
  const char* kind_ = "device";
  const char* message_ = "";
};

// For code that R calls. If `work` throws, R gets the condition once the stack is unwound.
template <class Work>
auto guarded(Work work) -> decltype(work()) {
  Failure failure;
  try {
    return work();
  } catch (...) {
    failure.take_current();
  }
  failure.raise();
}

// Starts the back end if need be, and does the housekeeping that ALTREP methods had to put off.
void enter_engine();

template <class T>
T from_r(SEXP value) {
  if constexpr (std::is_same_v<T, Length>) {
    return static_cast<Length>(Rcpp::as<double>(value));
  } else {
    return Rcpp::as<T>(value);
  }
}

template <class T>
using AsSexp = std::conditional_t<true, SEXP, T>;

template <auto Function, bool UsesEngine, class Signature = decltype(Function)>
struct Routine;

template <auto Function, bool UsesEngine, class Result, class... Parameters>
struct Routine<Function, UsesEngine, Result (*)(Parameters...)> {
  static constexpr int kArity = sizeof...(Parameters);

  static SEXP call(AsSexp<Parameters>... arguments) {
    return guarded([&]() -> SEXP {
      if constexpr (UsesEngine) {
        enter_engine();
      }
      if constexpr (std::is_void_v<Result>) {
        Function(from_r<std::decay_t<Parameters>>(arguments)...);
        return R_NilValue;
      } else {
        return Rcpp::wrap(Function(from_r<std::decay_t<Parameters>>(arguments)...));
      }
    });
  }
};

bool add_routine(const char* name, void* function, int arity) noexcept;
void register_routines(DllInfo* dll);

}  // namespace cuarray::r

#define CUARRAY_ROUTINE(function, uses_engine)                                               \
  const bool registered_##function =                                                         \
      add_routine(#function, reinterpret_cast<void*>(&Routine<function, uses_engine>::call), \
                  Routine<function, uses_engine>::kArity)
// Makes a function callable from R as .Call(C_function, ...).
#define CUARRAY_EXPORT(function) CUARRAY_ROUTINE(function, true)
// The same for one that must not start the back end.
#define CUARRAY_EXPORT_PLAIN(function) CUARRAY_ROUTINE(function, false)
