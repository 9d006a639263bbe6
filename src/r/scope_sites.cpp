#include "r/scope_sites.h"

#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "core/tape/tape.h"
#include "r/bindings.h"
#include "r/scope.h"

namespace cuarray::r {
namespace {

// About two milliseconds' worth.
constexpr std::uint64_t kMostIdleSteps = 2000;
// A loop's first rounds often only set things up.
constexpr std::uint64_t kFewestRuns = 3;
constexpr std::uint64_t kFirstRetry = 64;

struct Account {
  std::uint64_t idle_steps = 0;
  std::uint64_t idle_runs = 0;
  std::uint64_t skipped = 0;
  std::uint64_t next_retry = kFirstRetry;
};

std::unordered_map<std::uint64_t, Account> accounts;
std::unordered_set<std::uint64_t> seen_code;

// How many times in a row each whole with_gpu() has met no large array, by its code's digest.
std::unordered_map<std::uint64_t, std::uint64_t> idle_scopes;
std::uint64_t running_scope = 0;

// A digest of the first symbols of some code. Addresses of calls would not do: R reuses them, and
// code that is built afresh in each round of a loop is still the same code.
void digest(SEXP code, std::uint64_t& hash, int& budget) {
  const std::uint64_t part =
      TYPEOF(code) == SYMSXP ? reinterpret_cast<std::uintptr_t>(code) : TYPEOF(code);
  hash = mixed(hash, part);
  if (TYPEOF(code) == LANGSXP) {
    for (SEXP cell = code; cell != R_NilValue && --budget > 0; cell = CDR(cell)) {
      digest(CAR(cell), hash, budget);
    }
  }
  for (R_xlen_t k = 0; TYPEOF(code) == EXPRSXP && k < XLENGTH(code) && --budget > 0; ++k) {
    digest(VECTOR_ELT(code, k), hash, budget);
  }
}

std::uint64_t digest_of(SEXP code, std::uint64_t hash) {
  int budget = 100;
  digest(code, hash, budget);
  return hash;
}

// Each step on the tape counts as one.
std::uint64_t gains_so_far() { return scope().gains + tape::step_count(); }

}  // namespace

Site::Site(SEXP code, SEXP callee, Sight sight)
    : key_(digest_of(TYPEOF(callee) == CLOSXP ? closure_body(callee) : callee,
                     digest_of(code, static_cast<std::uint64_t>(sight)))) {}

bool Site::begin() {
  finish();
  Account& account = accounts[key_];
  if (account.idle_steps > kMostIdleSteps && account.idle_runs >= kFewestRuns) {
    if (++account.skipped < account.next_retry) {
      return false;
    }
    account.next_retry *= 4;
  }
  steps_ = scope().steps;
  gains_ = gains_so_far();
  return is_running_ = true;
}

void Site::finish() {
  if (!is_running_) {
    return;
  }
  is_running_ = false;
  Account& account = accounts[key_];
  if (gains_so_far() != gains_) {
    account = {};
  } else {
    account.idle_steps += scope().steps - steps_ + 1;
    ++account.idle_runs;
  }
}

bool is_new_code(SEXP code) { return seen_code.insert(digest_of(code, 0)).second; }

bool open_whole_scope(SEXP code, SEXP env, double min_size) {
  constexpr std::uint64_t kFewestIdleScopes = 4;
  constexpr std::uint64_t kLongestGap = 256;
  constexpr std::size_t kMostScopes = 4096;
  const std::uint64_t digest = small_problem_digest(code, env, min_size);
  running_scope = 0;
  if (digest == 0) {
    return true;
  }
  if (idle_scopes.size() > kMostScopes) {
    idle_scopes.clear();
  }
  running_scope = mixed(digest, std::hash<double>{}(min_size));
  const std::uint64_t runs = idle_scopes[running_scope]++;
  return runs < kFewestIdleScopes || (runs & (runs - 1)) == 0 || runs % kLongestGap == 0;
}

void close_whole_scope() {
  if (scope().has_met_arrays) {
    idle_scopes.erase(running_scope);
  }
  running_scope = 0;
}

void forget_sites() {
  accounts.clear();
  seen_code.clear();
}

}  // namespace cuarray::r
