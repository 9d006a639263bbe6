// Code that shows R one expression and runs another.
//
// R keeps the source of byte code as its first constant, and that is what substitute(), body() and
// identical() see. A stub is a few instructions, with the user's expression there, that call one of
// our routines. So no environment is changed, and a frame is R's own in every respect.
#pragma once

#include "r/bridge.h"

namespace cuarray::r {

// It is called as .External2() calls a routine. Its second argument is the stub's payload.
using StubRoutine = SEXP (*)(SEXP call, SEXP op, SEXP arguments, SEXP env);

inline SEXP payload_of(SEXP arguments) { return CADR(arguments); }

// In a process that reads a saved stub, it evaluates `shown`.
SEXP new_stub(SEXP shown, StubRoutine routine, SEXP payload);

// A closure like this one, with these formals, whose body is a stub.
SEXP with_stub_body(SEXP closure, SEXP formals, StubRoutine routine, SEXP payload);

// Code that calls `closure` as `call`, with a promise for each cell of `arguments`.
SEXP call_code(SEXP call, SEXP closure, SEXP arguments);

// Makes a cell of a call give a value that is already known. When R evaluates it, the cell gets its
// code back, so that errors and methods see the call as it was written.
void give_value(SEXP cell, SEXP value);

// Puts a method where R's dispatch will find it first, until the next undo_injection(), which
// says whether there was one.
void inject(SEXP symbol, SEXP method, SEXP env);
bool undo_injection();

}  // namespace cuarray::r
