#include "core/sparse/krylov.h"

#include <algorithm>
#include <cstring>
#include <initializer_list>
#include <utility>

#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "core/runtime/counters.h"
#include "core/runtime/runtime.h"

namespace cuarray {
namespace {

using sparse::Method;
using sparse::Stop;

constexpr Length kMinIterationsBetweenPolls = 8;
// An interrupt or a report waits for about this long at most, or for one iteration.
constexpr double kSecondsBetweenPolls = 0.1;

// What the methods share: memory, the job that their passes take, and the watch on their state.
class Iteration {
 public:
  explicit Iteration(const KrylovProblem& problem)
      : problem_(problem), state_memory_(sizeof(sparse::State)) {
    state_.iterations = -1;
    state_.method = problem.method;
    state_.limits = problem.limits;
    if (problem.adjoint) {
      sparse::GolubKahanScalars first{};
      first.beta = problem.residual_norm;
      std::memcpy(static_cast<void*>(state_.scalars), &first, sizeof(first));
    }
    backend().upload(state_memory_.data(), &state_, sizeof(state_));
    job.state = static_cast<sparse::State*>(state_memory_.data());
    job.preconditioned_apart = problem.preconditioner != nullptr;
    job.diagonal = problem.diagonal ? copy_of(problem.diagonal) : nullptr;
    if (problem.forward->fusable() == nullptr) {
      product_ = zeros(std::max(problem.b->length, unknowns()));
    }
    calls_back_ = problem.forward->calls_back() ||
                  (problem.preconditioner && problem.preconditioner->calls_back());
    x = copy_of(problem.x);
    solution_ = vectors_.back();
  }

  [[nodiscard]] Length unknowns() const { return problem_.x->length; }

  void* copy_of(const NodePtr& values) { return copy_of(values, problem_.type); }
  void* copy_of(const NodePtr& values, DType type) {
    vectors_.push_back(allocate(type, values->length));
    store(convert(values, type), vectors_.back()->data());
    return vectors_.back()->data();
  }
  void* zeros(Length length) { return copy_of(constant(problem_.type, 0, length)); }
  void* zeros() { return zeros(unknowns()); }
  // Room for a vector's preconditioned form, which with no preconditioner is that vector.
  void* preconditioned_storage(void* vector) {
    return job.preconditioned_apart || job.diagonal != nullptr ? zeros() : vector;
  }

  void use(std::initializer_list<void*> vectors) {
    std::copy(vectors.begin(), vectors.end(), std::begin(job.vectors));
  }

  void run(SparsePass pass) { run(pass, unknowns()); }
  void run(SparsePass pass, Length count) {
    job.count = count;
    run_pass(pass, problem_.type, job);
  }

  // Runs a pass over the product of the matrix, or of its adjoint, and a vector.
  void multiply(SparsePass pass, const void* in, bool adjoint = false) {
    LinearOperator& linear_operator = adjoint ? *problem_.adjoint : *problem_.forward;
    if (const sparse::Csr* matrix = linear_operator.fusable()) {
      job.a = *matrix;
      job.in = in;
    } else {
      linear_operator.apply(in, product_);
      job.in = product_;
    }
    run(pass, adjoint ? unknowns() : problem_.b->length);
  }

  // Passes have already applied a diagonal preconditioner.
  void precondition(const void* in, void* out) const {
    if (job.preconditioned_apart) {
      problem_.preconditioner->apply(in, out);
    }
  }
  void precondition_and_dot(void* in, void* out) const {
    if (job.preconditioned_apart) {
      precondition(in, out);
      sparse::Job dot_job = job;
      dot_job.count = unknowns();
      dot_job.vectors[0] = in;
      dot_job.vectors[1] = out;
      run_pass(SparsePass::PreconditionedDot, problem_.type, dot_job);
    }
  }

  // To be asked once before each iteration. The answer may be late: passes then do nothing.
  bool should_continue() {
    if (asked_ >= next_poll_ || asked_ >= problem_.limits.iterations || calls_back_) {
      poll_state();
    }
    ++asked_;
    return state_.stop == Stop::running;
  }

  KrylovResult result() {
    return {stored(problem_.type, unknowns(), solution_), state_.stop, std::move(residuals_)};
  }

  sparse::Job job{};
  void* x = nullptr;

 private:
  void poll_state() {
    backend().download(&state_, state_memory_.data(), sizeof(state_));
    while (static_cast<Length>(residuals_.size()) < state_.iterations) {
      residuals_.push_back(state_.residuals[(residuals_.size() + 1) % sparse::kResidualHistory]);
    }
    // Polls grow rarer, but what is asked for in vain stays a small part of the whole.
    const double now = seconds_now();
    const double each =
        (now - polled_at_) / static_cast<double>(std::max(asked_ - last_poll_, 1LL));
    const double in_time =
        std::min<double>(kSecondsBetweenPolls / each, sparse::kResidualHistory - 1);
    next_poll_ = asked_ + std::clamp<Length>(static_cast<Length>(in_time), 1,
                                             std::max(kMinIterationsBetweenPolls, asked_ / 2));
    last_poll_ = asked_;
    polled_at_ = now;
    problem_.report(static_cast<Length>(residuals_.size()),
                    residuals_.empty() ? problem_.residual_norm : residuals_.back());
  }

  const KrylovProblem& problem_;
  Storage state_memory_;
  sparse::State state_{};
  std::vector<StoragePtr> vectors_;
  StoragePtr solution_;
  void* product_ = nullptr;
  bool calls_back_ = false;
  std::vector<double> residuals_;
  Length asked_ = 0;
  Length last_poll_ = 0;
  Length next_poll_ = 1;
  double polled_at_ = seconds_now();
};

// Each method starts with the end of an iteration, whose scalars are zero.

void conjugate_gradients(Iteration& it, const KrylovProblem& problem) {
  void* r = it.copy_of(problem.residual);
  void* z = it.preconditioned_storage(r);
  void* p = it.zeros();
  it.use({it.x, r, z, p, it.zeros()});
  for (it.job.size = 0;; ++it.job.size) {
    it.run(SparsePass::CgResidual);
    it.precondition_and_dot(r, z);
    it.run(SparsePass::CgAdvance);
    if (!it.should_continue()) {
      return;
    }
    it.multiply(SparsePass::CgProduct, p);
  }
}

void minres(Iteration& it, const KrylovProblem& problem) {
  void* r = it.copy_of(problem.residual);
  void* current = it.zeros();
  void* z = it.preconditioned_storage(current);
  void* next = it.copy_of(problem.residual);
  void* next_z = it.preconditioned_storage(next);
  void* last = it.zeros();
  void* older = it.zeros();
  it.use({it.x, r, current, z, next, next_z, last, older});
  while (true) {
    it.run(SparsePass::MinresLanczos);
    it.precondition_and_dot(next, next_z);
    it.run(SparsePass::MinresAdvance);
    if (!it.should_continue()) {
      return;
    }
    std::swap(current, next);
    std::swap(z, next_z);
    std::swap(last, older);
    it.use({it.x, r, current, z, next, next_z, last, older});
    it.multiply(SparsePass::MinresProduct, z);
  }
}

void bicgstab(Iteration& it, const KrylovProblem& problem) {
  void* r = it.copy_of(problem.residual);
  void* z = it.preconditioned_storage(r);
  void* p = it.zeros();
  void* y = it.preconditioned_storage(p);
  it.use({it.x, it.copy_of(problem.residual), r, z, it.zeros(), p, y, it.zeros()});
  it.run(SparsePass::BicgstabAdvance);
  while (it.should_continue()) {
    it.run(SparsePass::BicgstabDirection);
    it.precondition(p, y);
    it.multiply(SparsePass::BicgstabProject, y);
    it.run(SparsePass::BicgstabResidual);
    it.precondition(r, z);
    it.multiply(SparsePass::BicgstabMinimise, z);
    it.run(SparsePass::BicgstabAdvance);
  }
}

void orthogonalise(Iteration& it) {
  for (int round = 0; round < 2; ++round) {
    for (it.job.first = 0; it.job.first < it.job.step; it.job.first += sparse::kProjectedAtOnce) {
      it.run(SparsePass::GmresProject);
    }
    it.job.first = round;
    it.run(SparsePass::GmresSubtract);
  }
}

void gmres(Iteration& it, const KrylovProblem& problem) {
  const int size = problem.restart;
  void* b = it.copy_of(problem.b);
  auto* basis = static_cast<char*>(it.zeros(it.unknowns() * (size + 1)));
  void* own_z = it.preconditioned_storage(nullptr);
  void* small =
      it.copy_of(constant(DType::complex, 0, sparse::Hessenberg::elements(size)), DType::complex);
  it.job.size = size;
  void* w = nullptr;
  void* z = nullptr;
  const auto turn_to = [&](int step) {
    it.job.step = step;
    w = basis + step * it.unknowns() * element_bytes(problem.type);
    z = own_z != nullptr ? own_z : w;
    it.use({it.x, b, basis, w, z, small});
  };
  for (bool going = true; going;) {
    turn_to(0);
    it.multiply(SparsePass::GmresRestart, it.x);
    for (int step = 1; step <= size && (going = it.should_continue()); ++step) {
      it.run(SparsePass::GmresNormalise);
      it.precondition(w, z);
      const void* in = z;
      turn_to(step);
      it.job.vectors[0] = w;
      it.multiply(SparsePass::Multiply, in);
      orthogonalise(it);
    }
    // The last vector of the basis has no part in the solution, so its memory is free.
    turn_to(size);
    it.run(SparsePass::GmresSubstitute, 1);
    it.run(SparsePass::GmresCombine);
    it.precondition(w, z);
    it.run(SparsePass::GmresAdvance);
  }
}

void least_squares(Iteration& it, const KrylovProblem& problem) {
  const double damp = problem.limits.damp;
  void* u = it.copy_of(problem.residual);
  void* damped_u = damp == 0 ? nullptr
                             : it.copy_of(operate(Op::multiply, problem.x,
                                                  constant(problem.type, -damp, it.unknowns())));
  void* p = it.zeros();
  void* v = it.preconditioned_storage(p);
  it.use(
      {it.x, u, damped_u, p, v, it.zeros(), problem.method == Method::lsmr ? it.zeros() : nullptr});
  while (true) {
    it.multiply(SparsePass::GolubKahanAdjoint, u, true);
    it.precondition_and_dot(p, v);
    it.run(SparsePass::GolubKahanAdvance);
    if (!it.should_continue()) {
      return;
    }
    it.multiply(SparsePass::GolubKahanForward, v);
  }
}

}  // namespace

KrylovResult krylov_solve(const KrylovProblem& problem) {
  constexpr std::array kMethods{conjugate_gradients, minres,       bicgstab, gmres,
                                least_squares,       least_squares};
  Iteration iteration(problem);
  kMethods.at(static_cast<std::size_t>(problem.method))(iteration, problem);
  return iteration.result();
}

}  // namespace cuarray
