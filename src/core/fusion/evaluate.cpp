#include "core/fusion/evaluate.h"

#include <utility>
#include <vector>

#include "core/base/error.h"
#include "core/fusion/limits.h"
#include "core/fusion/planner.h"
#include "core/runtime/runtime.h"
#include "core/tape/plan.h"
#include "core/tape/tape.h"

namespace cuarray {
namespace {

// Copies the newest values in a chain of patches, and undoes the writes, latest first.
void restore(const NodePtr& patch, void* out) {
  std::vector<NodePtr> chain;
  NodePtr newest = patch;
  while (newest->kind == Kind::patch) {
    chain.push_back(newest);
    newest = newest->inputs[0];
  }
  store(newest, out);
  for (auto undo = chain.rbegin(); undo != chain.rend(); ++undo) {
    scatter((*undo)->inputs[2], (*undo)->inputs[1], out, patch->length);
  }
}

}  // namespace

void* force(const NodePtr& node) {
  tape::leave(node);
  if (!node->is_stored()) {
    const tape::Pause pause;
    StoragePtr contents = allocate(node->type, node->length);
    prepare_to_be_stored(*node);
    if (node->kind == Kind::patch) {
      restore(node, contents->data());
    } else {
      store(node, contents->data());
    }
    node->become_stored(std::move(contents));
  }
  if (tape::Plan::tracing != nullptr) {
    tape::Plan::tracing->note_read(node);
  }
  return node->storage->data();
}

bool force_if_room(const NodePtr& node) {
  try {
    force(node);
  } catch (const Error& error) {
    if (error.fault() != Fault::memory) {
      throw;
    }
  }
  return node->is_stored();
}

Kernel kernel_for(const NodePtr& node) {
  prepare_to_be_fused(node);
  return plan(*node);
}

void store(const NodePtr& values, void* out) {
  if (values->length > 0) {
    Kernel kernel = kernel_for(values);
    if (kernel.task == Task::store && kernel.recycled_rows > 0) {
      kernel.task = Task::store_tiles;
      kernel.rows = kernel.recycled_rows;
    }
    kernel.out = out;
    launch(kernel);
  }
}

NodePtr uninitialised(DType type, Length length) {
  return stored(type, length, allocate(type, length));
}

NodePtr copy_of(const NodePtr& values) {
  NodePtr copy = uninitialised(values->type, values->length);
  store(values, copy->storage->data());
  return copy;
}

void scatter(const NodePtr& values, const NodePtr& positions, void* out, Length length, Task task) {
  if (values->length > 0 && length > 0) {
    prepare_to_be_fused(values);
    prepare_to_be_fused(positions);
    Kernel kernel = plan_scatter(*values, *positions, length);
    kernel.task = task;
    kernel.out = out;
    launch(kernel);
  }
}

}  // namespace cuarray
