#include "r/bridge.h"

#include <R_ext/Rdynload.h>

#include <csetjmp>
#include <csignal>
#include <new>
#include <vector>

#include "core/base/error.h"
#include "core/memory/pool.h"
#include "core/runtime/counters.h"
#include "core/runtime/interrupts.h"
#include "core/runtime/runtime.h"
#include "r/owner.h"

namespace cuarray::r {
namespace {

std::vector<R_CallMethodDef>& routines() {
  static std::vector<R_CallMethodDef> table;
  return table;
}

SEXP evaluate_in_package(SEXP call) {
  PROTECT(call);
  SEXP name = PROTECT(Rf_mkString("cuarray"));
  SEXP value = Rf_eval(call, R_FindNamespace(name));
  UNPROTECT(2);
  return value;
}

}  // namespace

SEXP unwind_protect(SEXP (*work)(void* data), void* data) {
  // One token serves until a jump takes it, or a nested call needs another.
  static SEXP spare = nullptr;
  SEXP token = std::exchange(spare, nullptr);
  if (token == nullptr) {
    R_PreserveObject(token = R_MakeUnwindCont());
  }
  std::jmp_buf landing;
  // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp): an exception cannot cross R's frames.
  if (setjmp(landing) != 0) {
    throw Rcpp::LongjumpException(token);
  }
  const auto leave = [](void* to, Rboolean jumps) {
    if (jumps != FALSE) {
      std::longjmp(*static_cast<std::jmp_buf*>(to), 1);  // NOLINT(modernize-avoid-setjmp-longjmp)
    }
  };
  SEXP value = R_UnwindProtect(work, data, leave, &landing, token);
  // The token would keep the value alive, and make it count as shared.
  if (TYPEOF(token) == LISTSXP) {
    SETCAR(token, R_NilValue);
  }
  if (spare != nullptr) {
    R_ReleaseObject(spare);
  }
  spare = token;
  return value;
}

SEXP call_package(const char* name, SEXP argument) {
  return with_r([&] {
    PROTECT(argument == nullptr ? R_NilValue : argument);
    SEXP function = Rf_install(name);
    SEXP value = evaluate_in_package(argument == nullptr ? Rf_lang1(function)
                                                         : Rf_lang2(function, argument));
    UNPROTECT(1);
    return value;
  });
}

void warn(const char* message) {
  with_r([&] {
    Rf_warningcall(R_NilValue, "%s", message);
    return R_NilValue;
  });
}

void Failure::take_current() noexcept {
  static std::string message;
  try {
    throw;
  } catch (const Rcpp::LongjumpException& jump) {
    jump_ = jump.token;
  } catch (const Interrupted&) {
    interrupted_ = true;
    message = "the computation was interrupted";
  } catch (const Error& error) {
    kind_ = fault_name(error.fault());
    message = error.what();
  } catch (const std::bad_alloc&) {
    kind_ = "memory";
    message = "the host is out of memory";
  } catch (const Rcpp::not_compatible& error) {
    kind_ = "argument";
    message = error.what();
  } catch (const std::exception& error) {
    message = error.what();
  }
  message_ = message.c_str();
}

void Failure::raise() const {
  if (jump_ != nullptr) {
    Rcpp::internal::resumeJump(jump_);
  }
  SEXP kind = PROTECT(Rf_mkString(kind_));
  SEXP message = PROTECT(Rf_mkString(message_));
  if (interrupted_) {
    evaluate_in_package(Rf_lang1(Rf_install("raise_time_limit")));
    std::raise(SIGINT);
    R_CheckUserInterrupt();
  }
  evaluate_in_package(Rf_lang3(Rf_install("stop_cuarray"), kind, message));
  Rf_error("%s", message_);
}

void enter_engine() {
  if (!has_backend()) {
    call_package("start_backend");
  }
  if (profile().active) {
    const double start = seconds_now();
    call_package("note_cause");
    profile().overhead += seconds_now() - start;
  }
  delete_dead_arrays();
  collect_if_due();
}

bool add_routine(const char* name, void* function, int arity) noexcept {
  routines().push_back({name, reinterpret_cast<DL_FUNC>(function), arity});
  return true;
}

void register_routines(DllInfo* dll) {
  add_routine(nullptr, nullptr, 0);
  R_registerRoutines(dll, nullptr, routines().data(), nullptr, nullptr);
  R_useDynamicSymbols(dll, FALSE);
}

}  // namespace cuarray::r
