#include "cuda/transfer.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "core/runtime/runtime.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{2} << 20;
// Below this the driver's own staging is as fast.
constexpr std::size_t kSmallestThreaded = 2 * kPieceBytes;
constexpr int kMaxLanes = 16;

// Deals out a copy's pieces to whichever thread is ready, and keeps a failure for the caller.
class Pieces {
 public:
  struct Piece {
    std::size_t start = 0;
    std::size_t bytes = 0;
  };

  explicit Pieces(std::size_t bytes) : bytes_(bytes) {}

  Piece take() {
    const std::size_t start = std::min(next_.fetch_add(kPieceBytes), bytes_);
    return {start, std::min(kPieceBytes, bytes_ - start)};
  }
  void note(cudaError_t status) {
    if (status != cudaSuccess) {
      failure_ = status;
    }
  }
  [[nodiscard]] cudaError_t failure() const { return failure_; }

 private:
  std::size_t bytes_;
  std::atomic<std::size_t> next_{0};
  std::atomic<cudaError_t> failure_{cudaSuccess};
};

Transfers::Lane open_lane() {
  Transfers::Lane lane;
  void* pinned = nullptr;
  check(cudaMallocHost(&pinned, 2 * kPieceBytes), "pinning a transfer buffer");
  for (std::size_t side = 0; side < 2; ++side) {
    lane.buffers.at(side) = static_cast<char*>(pinned) + side * kPieceBytes;
    check(cudaStreamCreateWithFlags(&lane.streams.at(side), cudaStreamNonBlocking),
          "creating a stream");
  }
  return lane;
}

}  // namespace

template <class Copy>
void Transfers::in_lanes(std::size_t bytes, cudaStream_t stream, Copy copy) {
  const auto team = static_cast<int>(
      std::min(bytes / kPieceBytes, static_cast<std::size_t>(std::min(thread_count(), kMaxLanes))));
  while (static_cast<int>(lanes_.size()) < team) {
    lanes_.push_back(open_lane());
  }
  check(cudaStreamSynchronize(stream), "computing");
  Pieces pieces(bytes);
#pragma omp parallel for num_threads(team)
  for (int member = 0; member < team; ++member) {
    pieces.note(cudaSetDevice(settings().device));
    copy(lanes_[member], pieces);
  }
  check(pieces.failure(), "copying between the host and the device");
}

void Transfers::upload(void* to, const StridedHostMemory& from, std::size_t bytes,
                       cudaStream_t stream) {
  if (bytes < kSmallestThreaded) {
    std::vector<char> joined(from.run < bytes ? bytes : 0);
    from.copy(joined.data(), 0, joined.size());
    // A copy from pageable memory has read all of it by the time the call returns.
    check(cudaMemcpyAsync(to, joined.empty() ? from.data : joined.data(), bytes,
                          cudaMemcpyHostToDevice, stream),
          "uploading");
    return;
  }
  in_lanes(bytes, stream, [&](const Lane& lane, Pieces& pieces) {
    std::size_t side = 0;
    for (auto piece = pieces.take(); piece.bytes > 0; piece = pieces.take(), side = 1 - side) {
      pieces.note(cudaStreamSynchronize(lane.streams[side]));
      from.copy(lane.buffers[side], piece.start, piece.bytes);
      pieces.note(cudaMemcpyAsync(static_cast<char*>(to) + piece.start, lane.buffers[side],
                                  piece.bytes, cudaMemcpyHostToDevice, lane.streams[side]));
    }
    for (cudaStream_t each : lane.streams) {
      pieces.note(cudaStreamSynchronize(each));
    }
  });
}

void Transfers::download(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
  if (bytes < kSmallestThreaded) {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream), "downloading");
    check(cudaStreamSynchronize(stream), "downloading");
    return;
  }
  in_lanes(bytes, stream, [&](const Lane& lane, Pieces& pieces) {
    const auto request = [&](std::size_t side) {
      const auto piece = pieces.take();
      if (piece.bytes > 0) {
        pieces.note(cudaMemcpyAsync(lane.buffers[side],
                                    static_cast<const char*>(from) + piece.start, piece.bytes,
                                    cudaMemcpyDeviceToHost, lane.streams[side]));
      }
      return piece;
    };
    auto piece = request(0);
    for (std::size_t side = 0; piece.bytes > 0; side = 1 - side) {
      const auto next = request(1 - side);
      pieces.note(cudaStreamSynchronize(lane.streams[side]));
      std::memcpy(static_cast<char*>(to) + piece.start, lane.buffers[side], piece.bytes);
      piece = next;
    }
  });
}

}  // namespace cuarray::cuda
