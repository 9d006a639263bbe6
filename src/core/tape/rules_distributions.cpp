// Rules for the tables of distributions and of draws.
#include <map>
#include <string>

#include "core/fusion/evaluate.h"
#include "core/graph/formula.h"
#include "core/tape/rules.h"
#include "core/tape/step.h"
#include "core/tape/value.h"
#include "distributions/basics.h"

namespace cuarray::tape {
namespace {

namespace flag = scalar::distributions;

// A derivative by each of the three operands. It is null where there is none.
using Slope = Value (*)(const Value& x, const Value& a, const Value& b);
using Slopes = std::map<std::string_view, std::array<Slope, 3>>;

#define CUARRAY_SLOPE(formula)                                         \
  []([[maybe_unused]] const Value& x, [[maybe_unused]] const Value& a, \
     [[maybe_unused]] const Value& b) -> Value { return formula; }

Value psi(const Value& x) { return apply(Op::digamma, x); }
Value log1p_of(const Value& x) { return apply(Op::log1p, x); }
Value squared(const Value& x) { return x * x; }
// count / x, where no count adds nothing even at x = 0.
Value per(const Value& count, const Value& x) {
  return zero_where((count == 0) & (x == 0), count / x);
}
Value logistic_pull(const Value& z) { return apply(Op::tanh, z / 2); }
Value cauchy_pull(const Value& gap, const Value& scale) {
  return 2 * gap / (squared(scale) + squared(gap));
}
// By the denominator's degrees of freedom.
Value f_pull(const Value& x, const Value& own, const Value& other) {
  const Value odds = other / own * x;
  return (psi((own + other) / 2) - psi(own / 2) - log1p_of(odds) + (x - 1) / (own / other + x)) / 2;
}
Value hazard(const Value& x, const Value& shape, const Value& scale) {
  return apply(Op::power, x / scale, shape);
}

// Of each density's logarithm.
const Slopes& scores() {
  static const Slopes table{
      {"norm",
       {CUARRAY_SLOPE((a - x) / b / b), CUARRAY_SLOPE((x - a) / b / b),
        CUARRAY_SLOPE((squared((x - a) / b) - 1) / b)}},
      {"lnorm",
       {CUARRAY_SLOPE(((a - log_of(x)) / b / b - 1) / x), CUARRAY_SLOPE((log_of(x) - a) / b / b),
        CUARRAY_SLOPE((squared((log_of(x) - a) / b) - 1) / b)}},
      {"logis",
       {CUARRAY_SLOPE(-logistic_pull((x - a) / b) / b),
        CUARRAY_SLOPE(logistic_pull((x - a) / b) / b),
        CUARRAY_SLOPE(((x - a) / b * logistic_pull((x - a) / b) - 1) / b)}},
      {"exp", {CUARRAY_SLOPE(-a), CUARRAY_SLOPE(1 / a - x)}},
      {"unif", {CUARRAY_SLOPE(x.like(0)), CUARRAY_SLOPE(1 / (b - a)), CUARRAY_SLOPE(1 / (a - b))}},
      {"gamma",
       {CUARRAY_SLOPE(per(a - 1, x) - 1 / b), CUARRAY_SLOPE(log_of(x / b) - psi(a)),
        CUARRAY_SLOPE((x / b - a) / b)}},
      {"chisq",
       {CUARRAY_SLOPE(per(a / 2 - 1, x) - 0.5), CUARRAY_SLOPE((log_of(x / 2) - psi(a / 2)) / 2)}},
      {"beta",
       {CUARRAY_SLOPE(per(a - 1, x) - per(b - 1, 1 - x)),
        CUARRAY_SLOPE(log_of(x) - psi(a) + psi(a + b)),
        CUARRAY_SLOPE(log1p_of(-x) - psi(b) + psi(a + b))}},
      {"t",
       {CUARRAY_SLOPE(-x * (1 + 1 / a) / (1 + x * x / a)),
        CUARRAY_SLOPE(
            (psi((a + 1) / 2) - psi(a / 2) - log1p_of(x * x / a) + (x * x - 1) / (a + x * x)) /
            2)}},
      {"weibull",
       {CUARRAY_SLOPE((a - 1 - a * hazard(x, a, b)) / x),
        CUARRAY_SLOPE(1 / a + log_of(x / b) * (1 - hazard(x, a, b))),
        CUARRAY_SLOPE(a * (hazard(x, a, b) - 1) / b)}},
      {"cauchy",
       {CUARRAY_SLOPE(-cauchy_pull(x - a, b)), CUARRAY_SLOPE(cauchy_pull(x - a, b)),
        CUARRAY_SLOPE(((x - a) * cauchy_pull(x - a, b) - 1) / b)}},
      {"f",
       {CUARRAY_SLOPE(per(a / 2 - 1, x) - a * (a + b) / (b + a * x) / 2),
        CUARRAY_SLOPE(f_pull(1 / x, a, b)), CUARRAY_SLOPE(f_pull(x, b, a))}},
      {"geom", {nullptr, CUARRAY_SLOPE(1 / a - per(x, 1 - a))}},
      {"binom", {nullptr, nullptr, CUARRAY_SLOPE(per(x, b) - per(a - x, 1 - b))}},
      {"pois", {nullptr, CUARRAY_SLOPE(per(x, a) - 1)}},
      {"nbinom",
       {nullptr, CUARRAY_SLOPE(psi(x + a) - psi(a) + log_of(b)),
        CUARRAY_SLOPE(a / b - per(x, 1 - b))}},
      {"nbinom_mu",
       {nullptr, CUARRAY_SLOPE(psi(x + a) - psi(a) - log1p_of(b / a) + (b - x) / (a + b)),
        CUARRAY_SLOPE((per(x, b) - 1) / (1 + b / a))}}};
  return table;
}

// Of each distribution function, over the density. That of a quantile by a parameter is minus this.
const Slopes& shifts() {
  const Slope one = CUARRAY_SLOPE(x.like(1));
  const Slope location = CUARRAY_SLOPE(x.like(-1));
  const Slope scale = CUARRAY_SLOPE((a - x) / b);
  static const Slopes table{
      {"norm", {one, location, scale}},
      {"logis", {one, location, scale}},
      {"cauchy", {one, location, scale}},
      {"f", {one}},
      {"lnorm", {one, CUARRAY_SLOPE(-x), CUARRAY_SLOPE(x * (a - log_of(x)) / b)}},
      {"exp", {one, CUARRAY_SLOPE(x / a)}},
      {"unif", {one, CUARRAY_SLOPE((x - b) / (b - a)), CUARRAY_SLOPE((a - x) / (b - a))}},
      {"weibull",
       {one, CUARRAY_SLOPE(zero_where(x == 0, x * log_of(x / b) / a)), CUARRAY_SLOPE(-x / b)}},
      {"gamma", {one, nullptr, CUARRAY_SLOPE(-x / b)}},
      {"chisq", {one}},
      {"beta", {one}},
      {"t", {one}}};
  return table;
}

// Of the logarithm of each special function.
const Slopes& special_scores() {
  static const Slopes table{
      {"beta", {CUARRAY_SLOPE(psi(x) - psi(x + a)), CUARRAY_SLOPE(psi(a) - psi(x + a))}},
      {"choose", {CUARRAY_SLOPE(psi(x + 1) - psi(x - apply(Op::round, a, a.like(0)) + 1))}}};
  return table;
}
#undef CUARRAY_SLOPE

class Partials {
 public:
  Partials(const std::string& name, int flags, const Backward& step)
      : name_(name), flags_(flags), x_(step.in[0]), a_(step.in[1]), b_(step.in[2]), y_(step.out) {}

  [[nodiscard]] Value by(std::size_t k) const {
    const std::string_view stem = std::string_view(name_).substr(1);
    switch (name_.front()) {
      case 'd':
        return unlogged(from(scores(), stem, k, x_), is_log());
      case 'p':
        return weighted(signed_density(x_, y_), from(shifts(), stem, k, x_));
      case 'q':
        return k == 0 && shifts().count(stem) > 0 ? 1 / signed_density(y_, x_)
                                                  : -from(shifts(), stem, k, y_);
      case 'l':
        return from(special_scores(), stem, k, x_);
      default:
        return name_ == "besselK" && k == 0 ? bessel_slope()
                                            : unlogged(from(special_scores(), name_, k, x_), false);
    }
  }

 private:
  [[nodiscard]] bool is_log() const { return (flags_ & flag::kLogScale) != 0; }

  [[nodiscard]] Value from(const Slopes& table, std::string_view stem, std::size_t k,
                           const Value& at) const {
    const auto row = table.find(stem);
    if (row == table.end() || row->second.at(k) == nullptr) {
      const std::array kPlaces{"first", "second", "third"};
      throw_no_derivative("`" + name_.substr(0, name_.find('_')) + "` by its " + kPlaces.at(k) +
                          " number");
    }
    return row->second.at(k)(at, a_, b_);
  }

  // Outside the support nothing changes, whatever the formula gives there.
  static Value weighted(const Value& density, const Value& factor) {
    return zero_where((density == 0) & ~is_finite(factor), density * factor);
  }

  [[nodiscard]] Value unlogged(const Value& score, bool stays) const {
    return stays ? score : weighted(y_, score);
  }

  // The derivative by the quantile of a probability, in the form that the flags ask for.
  [[nodiscard]] Value signed_density(const Value& quantile, const Value& probability) const {
    const Value density = distribution("d" + name_.substr(1), quantile.node, a_.node, b_.node,
                                       flags_ & ~flag::kUpperTail);
    const Value size = is_log() ? apply(Op::exp, density - probability) : density;
    return (flags_ & flag::kUpperTail) != 0 ? -size : size;
  }

  [[nodiscard]] Value bessel_slope() const {
    const Value order = apply(Op::abs, a_);
    const Value lower =
        distribution(name_, x_.node, apply(Op::abs, order - 1).node, b_.node, flags_);
    return (~(b_ == 0) - order / x_) * y_ - lower;
  }

  const std::string& name_;
  int flags_;
  Value x_;
  Value a_;
  Value b_;
  Value y_;
};

}  // namespace

NodePtr record_distribution(std::string_view name, const Nodes& operands, int flags) {
  const std::string own(name);
  Nodes doubles;
  for (const NodePtr& x : operands) {
    doubles.push_back(widened(x));
  }
  const auto adjoint = [own, flags](Backward& step) {
    const Partials partials(own, flags, step);
    for (std::size_t k = 0; k < step.in.size(); ++k) {
      step.bars[k] = step.wants[k] ? chained(step.bar, partials.by(k), step.careful) : nullptr;
    }
  };
  return record_elementwise(
      [own, flags](const Nodes& in) { return distribution(own, in[0], in[1], in[2], flags); },
      adjoint, doubles, signature_of(own, {flags}));
}

NodePtr record_draw(std::string_view name, const NodePtr& a, const NodePtr& b, std::uint64_t key,
                    NodePtr positions) {
  const std::string own(name);
  if (!positions && draws_for_slices()) {
    const auto [own_key, slice] = next_draw(key, a->length);
    const Value before = (Value(slice) - 1) * static_cast<double>(a->length);
    key = own_key;
    positions = (Value(recycle(before.node, a->length)) + sequence(a->length)).node;
  }
  const Nodes in = positions ? Nodes{a, b, positions} : Nodes{a, b};
  const auto drawn = [own](const Nodes& operands, std::uint64_t with_key) {
    return draw(own, operands[0], operands[1], with_key,
                operands.size() > 2 ? operands[2] : nullptr);
  };
  Rule rule;
  rule.forward = [=](const Nodes& operands) { return drawn(operands, key); };
  rule.adjoint = [own](Backward&) { throw_no_derivative("`" + own + "` by its parameters"); };
  rule.mapped = [=](const Mapped& step) {
    NodePtr out = drawn(step.all_spread(), step.shifted(key));
    // Even one more go at such a draw would cost more than storing it.
    if (out->kind == Kind::draw && draw_loops(out->formula)) {
      force_if_room(out);
    }
    return out;
  };
  return record(std::move(rule), in);
}

}  // namespace cuarray::tape
