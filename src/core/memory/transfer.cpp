#include "core/memory/transfer.h"

#include <algorithm>
#include <utility>

#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "core/memory/host_memory.h"
#include "core/runtime/runtime.h"
#include "core/tape/tape.h"

namespace cuarray {
namespace {

struct Streaming {
  Streaming() { backend().set_streaming(true); }
  Streaming(const Streaming&) = delete;
  Streaming& operator=(const Streaming&) = delete;
  ~Streaming() { owner.set_streaming(false); }

  Backend& owner = backend();
};

}  // namespace

NodePtr upload(DType type, const void* data, Length length) {
  StoragePtr contents = allocate(type, length);
  record_event(Event::upload, contents->bytes(), [&] {
    if (length > 0) {
      backend().upload(contents->data(), data, contents->bytes());
    }
  });
  return stored(type, length, std::move(contents));
}

NodePtr upload_block(DType type, const StridedHostMemory& data, Length length) {
  const Streaming streaming;
  StoragePtr contents = allocate(type, length);
  record_event(Event::upload, contents->bytes(), [&] {
    if (length > 0) {
      backend().upload_block(contents->data(), data, contents->bytes());
    }
  });
  return stored(type, length, std::move(contents));
}

NodePtr ready_for_download(const NodePtr& node) {
  NodePtr widened = convert(node, double_precision(node->type));
  force_if_room(widened);
  return widened;
}

void download(const NodePtr& node, Length first, Length count, void* out, Event event) {
  tape::leave(node);
  const auto size = static_cast<Length>(element_bytes(node->type));
  prefer_huge_pages(out, count * size);
  record_event(event, count * size, [&] {
    if (count == 0) {
      return;
    }
    if (node->is_stored()) {
      backend().download(out, static_cast<const char*>(node->storage->data()) + first * size,
                         count * size);
      return;
    }
    Kernel kernel = kernel_for(node);
    kernel.task = Task::store;
    kernel.out = backend().scratch();
    for (Length done = 0; done < count; done += kernel.count) {
      kernel.first = first + done;
      kernel.count = std::min(count - done, static_cast<Length>(Backend::kScratchBytes) / size);
      launch(kernel);
      backend().download(static_cast<char*>(out) + done * size, kernel.out, kernel.count * size);
    }
  });
}

}  // namespace cuarray
