// Stands for another package's compiled code.
#include <Rinternals.h>
#include <pthread.h>

enum { kThreads = 4 };

struct share {
  SEXP x;
  double total;
};

static void* add_up(void* data) {
  struct share* share = data;
  for (R_xlen_t k = 0; k < XLENGTH(share->x); ++k) {
    share->total += REAL_ELT(share->x, k);
  }
  return NULL;
}

// Several threads are the first to read x.
SEXP sum_on_threads(SEXP x) {
  pthread_t threads[kThreads];
  struct share shares[kThreads];
  for (int k = 0; k < kThreads; ++k) {
    shares[k] = (struct share){x, 0};
    pthread_create(&threads[k], NULL, add_up, &shares[k]);
  }
  double total = 0;
  for (int k = 0; k < kThreads; ++k) {
    pthread_join(threads[k], NULL);
    total += shares[k].total;
  }
  return Rf_ScalarReal(total / kThreads);
}

// Takes the pointer once, and writes through it between evaluations of `call`.
SEXP write_between_calls(SEXP x, SEXP call, SEXP scope) {
  double* values = REAL(x);
  SEXP results = PROTECT(Rf_allocVector(REALSXP, 3));
  for (int k = 0; k < 3; ++k) {
    REAL(results)[k] = Rf_asReal(Rf_eval(call, scope));
    values[k] += 1;
  }
  UNPROTECT(1);
  return results;
}

static double* kept;

// Keeps the pointer after the call, as a NumericVector in a static variable does.
SEXP keep_pointer(SEXP x) {
  kept = REAL(x);
  return R_NilValue;
}

SEXP add_to_kept(void) {
  kept[1] += 1;
  return R_NilValue;
}
