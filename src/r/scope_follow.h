// The evaluator of with_gpu(). It walks R code as R would, and lets R do every step but those that
// the device takes. Code that it does not follow runs in R as it is, and gives the same values.
#pragma once

#include "r/bridge.h"

namespace cuarray::r {

SEXP follow(SEXP code, SEXP env);
// The same for code whose value is not used.
SEXP follow_statement(SEXP code, SEXP env);

// Code that R can evaluate in place of `code`, and that is then followed.
SEXP followed(SEXP code);

// A closure that is followed when R or compiled code calls it. If that does not pay, the original
// is put back as `symbol` in `frame`, unless those are R_NilValue.
SEXP followed_callback(SEXP closure, SEXP symbol, SEXP frame);

// Evaluates `work` in R. `source` is what may run because of it, and `reason` is for a profile.
SEXP leave_to_r(SEXP work, SEXP source, SEXP env, const char* reason);

void set_visible(bool is_visible);

// Keeps R from evaluating a call's head again, where that is itself a call.
SEXP with_head(SEXP copy_of_call, SEXP function);

// These take a call and the function that its head means.
SEXP follow_closure(SEXP call, SEXP closure, SEXP env);
SEXP follow_primitive(SEXP call, SEXP primitive, SEXP env);
SEXP follow_assignment(SEXP call, SEXP primitive, SEXP env);
SEXP follow_loop(SEXP call, SEXP primitive, SEXP env);
SEXP follow_dispatch(SEXP call, SEXP primitive, SEXP env);
SEXP follow_internal(SEXP call, SEXP primitive, SEXP env);
SEXP follow_forced_call(SEXP call, SEXP primitive, SEXP env);

// These put a followed copy in place of the method that R is about to call, if it is worth one.
// `values` are a primitive's first arguments, and `rest` is the code of the others. `frame` is that
// of a method which has called callNextMethod().
bool inject_primitive_method(SEXP name, SEXP values, SEXP rest, SEXP env);
bool inject_next_s4_method(SEXP frame);

// At the start of one of R's closures that the device has a method for. It gives null if the
// closure's own code is to run.
SEXP intercept_closure(SEXP body, SEXP frame);

// 1 or 0 for a condition that needs none of R's checks, and otherwise -1.
int truth_of(SEXP value);

}  // namespace cuarray::r
