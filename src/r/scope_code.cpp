#include "r/scope_code.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "r/bindings.h"
#include "r/scope.h"

namespace cuarray::r {
namespace {

// R evaluates the source of byte code whose version it does not know, so a later R that changes
// these instructions still gives the right values.
constexpr int kVersion = 12;
enum Instruction : int {  // NOLINT(performance-enum-size): R's code is a vector of int.
  kReturn = 1,
  kBranchIfNot = 3,
  kLoadConstant = 16,
  kCheckFunction = 28,
  kMakePromise = 29,
  kMissing = 30,
  kSetTag = 31,
  kDots = 32,
  kPushConstant = 34,
  kCall = 38,
  kCallSpecial = 40
};

SEXP assemble(const int* instructions, int count, SEXP constants) {
  static SEXP internal = base_function(".Internal");
  SEXP code = PROTECT(Rf_allocVector(INTSXP, count));
  std::copy_n(instructions, count, INTEGER(code));
  SEXP call = PROTECT(Rf_lang2(internal, Rf_lang3(Rf_install("mkCode"), code, constants)));
  SEXP assembled = Rf_eval(call, R_BaseEnv);
  UNPROTECT(2);
  return assembled;
}

SEXP pointer_to(StubRoutine routine) {
  static auto& pointers = *new std::unordered_map<StubRoutine, SEXP>;
  SEXP& pointer = pointers[routine];
  if (pointer == nullptr) {
    pointer =
        kept(R_MakeExternalPtrFn(reinterpret_cast<DL_FUNC>(reinterpret_cast<void (*)()>(routine)),
                                 Rf_install("native symbol"), R_NilValue));
  }
  return pointer;
}

// The payload's tag is the cell, and it protects the value and the cell's code.
SEXP take_value(SEXP /*call*/, SEXP /*op*/, SEXP arguments, SEXP /*env*/) {
  SEXP held = R_ExternalPtrProtected(payload_of(arguments));
  SEXP value = CAR(held);
  SETCAR(R_ExternalPtrTag(payload_of(arguments)), CDR(held));
  // A reference that stayed would make the value's next change copy it.
  SETCAR(held, R_NilValue);
  return value;
}

// The environment, the symbol, and the value that it had.
SEXP injection() {
  static SEXP slots = kept(Rf_allocVector(VECSXP, 3));
  return slots;
}

}  // namespace

SEXP new_stub(SEXP shown, StubRoutine routine, SEXP payload) {
  // kCall runs .External2() with no context of its own, which UseMethod() would not accept.
  // clang-format off
  static constexpr std::array<int, 19> kCode{
      kVersion,
      kCallSpecial, 1, kBranchIfNot, 0, 9,
      kCallSpecial, 2, kReturn,
      kLoadConstant, 3, kCheckFunction, kPushConstant, 4, kPushConstant, 5, kCall, 6, kReturn};
  // clang-format on
  static SEXP brace = Rf_install("{");
  static SEXP external = base_function(".External2");
  static SEXP label = kept(Rf_lang1(Rf_install(".External2")));
  // A pointer that has been saved and read is null.
  static SEXP was_saved = kept(Rf_lang2(
      brace, Rf_lang3(kept(Rf_lang3(R_DoubleColonSymbol, R_BaseSymbol, Rf_install("identical"))),
                      pointer_to(take_value), pointer_to(nullptr))));
  PROTECT(payload);
  SEXP constants = PROTECT(Rf_allocVector(VECSXP, 7));
  SET_VECTOR_ELT(constants, 0, shown);
  SET_VECTOR_ELT(constants, 1, was_saved);
  SET_VECTOR_ELT(constants, 2, Rf_lang2(brace, shown));
  SET_VECTOR_ELT(constants, 3, external);
  SET_VECTOR_ELT(constants, 4, pointer_to(routine));
  SET_VECTOR_ELT(constants, 5, payload);
  SET_VECTOR_ELT(constants, 6, label);
  SEXP stub = assemble(kCode.data(), kCode.size(), constants);
  UNPROTECT(2);
  return stub;
}

SEXP with_stub_body(SEXP closure, SEXP formals, StubRoutine routine, SEXP payload) {
  static SEXP function = base_function("function");
  SEXP stub = PROTECT(new_stub(closure_body(closure), routine, payload));
  SEXP definition = PROTECT(Rf_lang3(function, formals, stub));
  SEXP copy = PROTECT(Rf_eval(definition, closure_scope(closure)));
  SHALLOW_DUPLICATE_ATTRIB(copy, closure);
  UNPROTECT(3);
  return copy;
}

SEXP call_code(SEXP call, SEXP closure, SEXP arguments) {
  PROTECT(closure);
  const int count = Rf_length(arguments);
  SEXP constants = PROTECT(Rf_allocVector(VECSXP, 2 + 2 * R_xlen_t{count}));
  int* const code = INTEGER(PROTECT(Rf_allocVector(INTSXP, 7 + 4 * R_xlen_t{count})));
  int* next = code;
  int used = 0;
  const auto emit = [&](Instruction instruction, SEXP constant) {
    *next++ = instruction;
    SET_VECTOR_ELT(constants, used, constant);
    *next++ = used++;
  };
  SET_VECTOR_ELT(constants, used++, call);
  *next++ = kVersion;
  emit(kLoadConstant, closure);
  *next++ = kCheckFunction;
  for (SEXP cell = arguments; cell != R_NilValue; cell = CDR(cell)) {
    if (CAR(cell) == R_DotsSymbol) {
      *next++ = kDots;
      continue;
    }
    if (CAR(cell) == R_MissingArg) {
      *next++ = kMissing;
    } else {
      emit(kMakePromise, CAR(cell));
    }
    if (TAG(cell) != R_NilValue) {
      emit(kSetTag, TAG(cell));
    }
  }
  for (const int last : {int{kCall}, 0, int{kReturn}}) {
    *next++ = last;
  }
  SEXP assembled = assemble(code, static_cast<int>(next - code), constants);
  UNPROTECT(3);
  return assembled;
}

void give_value(SEXP cell, SEXP value) {
  static SEXP external = base_function(".External2");
  PROTECT(value);
  SEXP payload = PROTECT(R_MakeExternalPtr(nullptr, cell, PROTECT(Rf_cons(value, CAR(cell)))));
  // An object's method may get a promise of the cell as it is now, and only a stub shows the
  // source.
  SETCAR(cell, Rf_isObject(value) != FALSE ? new_stub(CAR(cell), take_value, payload)
                                           : Rf_lang3(external, pointer_to(take_value), payload));
  UNPROTECT(3);
}

void inject(SEXP symbol, SEXP method, SEXP env) {
  undo_injection();
  const Binding before = binding_in(symbol, env);
  if (before.kind == Binding::absent ||
      (before.kind == Binding::plain && R_BindingIsLocked(symbol, env) == FALSE)) {
    SET_VECTOR_ELT(injection(), 0, env);
    SET_VECTOR_ELT(injection(), 1, symbol);
    SET_VECTOR_ELT(injection(), 2, before.value);
    Rf_defineVar(symbol, method, env);
  }
}

bool undo_injection() {
  SEXP env = VECTOR_ELT(injection(), 0);
  if (env == R_NilValue) {
    return false;
  }
  if (SEXP before = VECTOR_ELT(injection(), 2); before == R_NilValue) {
    R_removeVarFromFrame(VECTOR_ELT(injection(), 1), env);
  } else {
    Rf_defineVar(VECTOR_ELT(injection(), 1), before, env);
  }
  SET_VECTOR_ELT(injection(), 0, R_NilValue);
  SET_VECTOR_ELT(injection(), 2, R_NilValue);
  return true;
}

}  // namespace cuarray::r
