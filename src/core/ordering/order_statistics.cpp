// Floyd and Rivest's idea: a sorted sample brackets each rank, one pass counts the values outside
// the brackets and keeps those inside, and only those are sorted. A misleading sample costs a full
// sort, never a wrong value.
#include "core/ordering/order_statistics.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "core/memory/transfer.h"
#include "core/ordering/ordering.h"
#include "core/ordering/sort_keys.h"
#include "core/runtime/runtime.h"

namespace cuarray {
namespace {

// Fewer values are sorted in the time that the sample would take.
constexpr Length kMinToSample = Length{1} << 17;
constexpr Length kLargestSample = Length{1} << 16;
// In standard deviations of a rank within the sample.
constexpr double kMargin = 5;

// These are working values and results, not a download of an array.
template <class T>
std::vector<T> fetched(const NodePtr& x) {
  std::vector<T> values(x->length);
  if (!values.empty()) {
    backend().download(values.data(), force(x), x->bytes());
  }
  return values;
}

NodePtr uploaded(const std::vector<double>& values) {
  return upload(DType::float64, values.data(), static_cast<Length>(values.size()));
}

std::vector<double> values_by_sorting(const NodePtr& x, const std::vector<double>& ranks) {
  return fetched<double>(convert(gather(sorted(x), uploaded(ranks)), DType::float64));
}

// Multiples of the golden ratio spread evenly, and fall in with no period of the data.
std::vector<double> sorted_sample(const NodePtr& x) {
  const Length size = std::min(kLargestSample, x->length / 16);
  const auto number = [size](double value) { return constant(DType::float64, value, size); };
  const NodePtr turns = operate(Op::multiply, sequence(size), number(0.6180339887498949));
  const NodePtr shares = operate(Op::subtract, turns, operate(Op::floor, turns));
  const NodePtr offsets = operate(Op::multiply, shares, number(static_cast<double>(x->length)));
  const NodePtr sample = gather(x, operate(Op::add, offsets, number(1)));
  return fetched<double>(sorted(convert(sample, DType::float64)));
}

std::vector<double> bounds_around(const std::vector<double>& ranks, double present,
                                  const std::vector<double>& sample) {
  const auto size = static_cast<double>(sample.size());
  std::vector<double> bounds;
  for (const double rank : ranks) {
    const double centre = (rank - 0.5) / present * size;
    const double margin = kMargin * (std::sqrt(centre * (1 - centre / size)) + 2);
    const double low =
        centre < margin ? -HUGE_VAL : sample[static_cast<std::size_t>(centre - margin)];
    const double high =
        centre + margin >= size ? HUGE_VAL : sample[static_cast<std::size_t>(centre + margin)];
    if (!bounds.empty() && low <= bounds.back()) {
      bounds.back() = std::max(bounds.back(), high);
    } else {
      bounds.insert(bounds.end(), {low, high});
    }
  }
  return bounds;
}

// A generous estimate of the share of values that lie strictly inside the pairs of bounds.
double share_inside(const std::vector<double>& bounds, const std::vector<double>& sample) {
  double inside = 0;
  for (std::size_t k = 0; k < bounds.size(); k += 2) {
    const auto first = std::upper_bound(sample.begin(), sample.end(), bounds[k]);
    inside += static_cast<double>(std::lower_bound(first, sample.end(), bounds[k + 1]) - first) + 8;
  }
  return (inside + 2 * kMargin * std::sqrt(inside)) / static_cast<double>(sample.size());
}

struct BracketCounts {
  // By bucket.
  std::vector<unsigned> histogram;
  // Null if there was not room for them all.
  NodePtr kept;
};

BracketCounts count_brackets(const NodePtr& x, const std::vector<double>& bounds, Length room) {
  const Values values = sortable_values(x);
  const auto count = static_cast<int>(bounds.size());
  const NodePtr limits = uploaded(bounds);
  const NodePtr histogram = constant(DType::integer, 0, portable::bucket_count(count) + 1);
  const StoragePtr kept = allocate(x->type, room);
  const Brackets brackets{static_cast<const double*>(force(limits)), count,
                          static_cast<unsigned*>(force(histogram)), kept->data(), room};
  record_event(Event::kernel, x->bytes(), [&] { backend().ordering().bracket(values, brackets); });
  BracketCounts counted{fetched<unsigned>(histogram), nullptr};
  if (counted.histogram.back() <= room) {
    counted.kept = stored(x->type, counted.histogram.back(), kept);
  }
  return counted;
}

// Nothing, if a rank lies outside the brackets.
std::optional<std::vector<double>> values_in(const BracketCounts& counted,
                                             const std::vector<double>& bounds,
                                             const std::vector<double>& ranks) {
  std::vector<double> values;
  std::vector<double> kept_ranks;
  int bucket = 0;
  double passed = 0;
  double left_out = 0;
  for (const double rank : ranks) {
    for (; passed + counted.histogram.at(bucket) < rank; ++bucket) {
      passed += counted.histogram[bucket];
      left_out += portable::is_inside_pair(bucket) ? 0 : counted.histogram[bucket];
    }
    if (bucket % 2 == 1) {
      values.push_back(bounds.at(bucket / 2));
    } else if (portable::is_inside_pair(bucket) && counted.kept) {
      values.push_back(scalar::not_a_number());
      kept_ranks.push_back(rank - left_out);
    } else {
      return std::nullopt;
    }
  }
  if (!kept_ranks.empty()) {
    const std::vector<double> found = values_by_sorting(counted.kept, kept_ranks);
    auto next = found.begin();
    for (double& value : values) {
      value = std::isnan(value) ? *next++ : value;
    }
  }
  return values;
}

std::optional<std::vector<double>> values_by_sampling(const NodePtr& x,
                                                      const std::vector<double>& ranks,
                                                      double present) {
  force(x);
  const std::vector<double> sample = sorted_sample(x);
  if (sample.empty()) {
    return std::nullopt;
  }
  const std::vector<double> bounds = bounds_around(ranks, present, sample);
  const double share = share_inside(bounds, sample);
  if (bounds.size() > Brackets::kMaxBounds || share > 0.5) {
    return std::nullopt;
  }
  return values_in(count_brackets(x, bounds, static_cast<Length>(share * present) + 1), bounds,
                   ranks);
}

}  // namespace

std::vector<double> order_statistics(const NodePtr& x, const std::vector<double>& ranks,
                                     Length present) {
  if (ranks.empty()) {
    return {};
  }
  std::optional<std::vector<double>> found;
  if (x->length >= kMinToSample) {
    found = values_by_sampling(x, ranks, static_cast<double>(present));
  }
  std::vector<double> values = found ? *std::move(found) : values_by_sorting(x, ranks);
  // 0 and -0 tie, and which of them is found would vary from run to run.
  std::replace(values.begin(), values.end(), -0.0, 0.0);
  return values;
}

}  // namespace cuarray
