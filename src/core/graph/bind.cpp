#include "core/graph/bind.h"

#include <algorithm>
#include <utility>

#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "core/tape/rules.h"

namespace cuarray {

NodePtr stack(const std::vector<NodePtr>& pieces, Length columns) {
  DType type = DType::logical;
  double total = 0;
  for (const NodePtr& piece : pieces) {
    type = promote(type, piece->type);
    total += static_cast<double>(piece->length);
  }
  const Length length = checked_length(total);
  if (length == 0) {
    return constant(type, 0, 0);
  }
  if (pieces.size() == 1) {
    return convert(pieces[0], type);
  }
  if (std::any_of(pieces.begin(), pieces.end(), [](auto& x) { return tape::is_recorded(x); })) {
    return tape::record_stack(pieces, columns);
  }
  StoragePtr out = allocate(type, length);
  Length top = 0;
  for (const NodePtr& piece : pieces) {
    const Length rows = piece->length / columns;
    if (columns == 1) {
      store(convert(piece, type), static_cast<char*>(out->data()) + top * element_bytes(type));
    } else {
      const NodePtr places = view(sequence(length), top, {{rows, 1}, {columns, length / columns}});
      scatter(convert(piece, type), places, out->data(), length);
    }
    top += rows;
  }
  return stored(type, length, std::move(out));
}

}  // namespace cuarray
