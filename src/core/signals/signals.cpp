#include "core/signals/signals.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "core/runtime/counters.h"
#include "core/runtime/runtime.h"

namespace cuarray {
namespace {

Length product_of(const std::vector<Length>& extents) {
  return std::accumulate(extents.begin(), extents.end(), Length{1}, std::multiplies<>());
}

// A lazy x is computed straight into the result, and transformed there.
NodePtr transformed(const NodePtr& x, const std::vector<Length>& extents, bool inverse) {
  StoragePtr out = allocate(x->type, x->length);
  const void* in = out->data();
  if (x->is_stored()) {
    in = force(x);
  } else {
    store(x, out->data());
  }
  const Transform transform{x->type, extents, x->length / product_of(extents),
                            inverse, in,      out->data()};
  record_event(Event::kernel, out->bytes(), [&] { backend().signals().transform(transform); });
  return stored(x->type, x->length, std::move(out));
}

}  // namespace

NodePtr fourier(const NodePtr& x, std::vector<Length> extents, bool inverse) {
  NodePtr values = convert(x, is_single(x->type) ? DType::cfloat : DType::complex);
  if (x->length == 0) {
    return values;
  }
  extents.erase(std::remove(extents.begin(), extents.end(), 1), extents.end());
  const Length size = product_of(extents);
  const auto most = static_cast<std::ptrdiff_t>(backend().signals().max_dimensions());
  // Each group of dimensions is transformed while it leads, and then moved behind the others.
  for (auto first = extents.begin(); first != extents.end();) {
    const std::vector<Length> group(first, first + std::min(most, extents.end() - first));
    const Length done = product_of(group);
    values = view(transformed(values, group, inverse), 0,
                  {{size / done, done}, {done, 1}, {x->length / size, size}});
    first += static_cast<std::ptrdiff_t>(group.size());
  }
  return values;
}

NodePtr correlate(const NodePtr& x, const NodePtr& weights, const ConvolutionAxis& down,
                  const ConvolutionAxis& across) {
  const DType type = floating_type(promote(x->type, weights->type));
  const NodePtr image = convert(x, type);
  const NodePtr taps = convert(weights, type);
  const Length length = down.outputs * across.outputs;
  StoragePtr out = allocate(type, length);
  const Correlation correlation{type, down, across, force(image), force(taps), out->data()};
  record_event(Event::kernel, out->bytes(), [&] { backend().signals().correlate(correlation); });
  return stored(type, length, std::move(out));
}

}  // namespace cuarray
