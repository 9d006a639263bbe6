// Many steps of a clustering in one launch, with one barrier across the grid in each. Cluster k
// belongs to block k modulo the blocks, which alone updates it and seeks its nearest pair.
#include <cooperative_groups.h>

#include <algorithm>
#include <array>

#include "cuda/clustering.h"
#include "cuda/status.h"
#include "engine/grids.h"

namespace cuarray::cuda {
namespace {

using grid::kWarpThreads;
constexpr int kThreads = 512;
constexpr int kWarps = kThreads / kWarpThreads;
constexpr int kLoadsInFlight = 13;

// What a block tells the others after a step.
struct Offer {
  ClusterPair own;
  ClusterPair with_union;
};

__device__ __forceinline__ ClusterPair nearest_in_warp(ClusterPair pair, int lanes = kWarpThreads) {
  for (int half = lanes / 2; half > 0; half /= 2) {
    pair = pair.or_nearer({__shfl_xor_sync(~0U, pair.distance, half),
                           __shfl_xor_sync(~0U, pair.low, half),
                           __shfl_xor_sync(~0U, pair.high, half)});
  }
  return pair;
}

// A barrier must come between two uses of one `room`.
__device__ __forceinline__ ClusterPair nearest_in_block(ClusterPair pair, ClusterPair* room) {
  pair = nearest_in_warp(pair);
  if (threadIdx.x % kWarpThreads == 0) {
    room[threadIdx.x / kWarpThreads] = pair;
  }
  __syncthreads();
  return nearest_in_warp(room[threadIdx.x % kWarps], kWarps);
}

__device__ __forceinline__ ClusterPair seek_nearest(const Clustering& all, int k,
                                                    ClusterPair* room) {
  const double* row = all.row(k);
  ClusterPair best;
  for (int start = k + 1 + threadIdx.x; start < all.count; start += kLoadsInFlight * kThreads) {
    double distances[kLoadsInFlight];
#pragma unroll
    for (int load = 0; load < kLoadsInFlight; ++load) {
      const int other = start + load * kThreads;
      distances[load] = other < all.count ? row[other] : INFINITY;
    }
#pragma unroll
    for (int load = 0; load < kLoadsInFlight; ++load) {
      if (distances[load] < best.distance) {
        best = {distances[load], k, start + load * kThreads};
      }
    }
  }
  best = nearest_in_block(best, room);
  if (threadIdx.x == 0) {
    all.nearest[k] = best;
  }
  return best;
}

// `update` gives the outcome for each of the block's clusters.
template <class Update>
__device__ __forceinline__ void make_offer(const Clustering& all, Offer* offers, Update update) {
  __shared__ __align__(8) char bytes[4 * kWarps * sizeof(ClusterPair)];
  __shared__ int stale[kThreads];
  __shared__ int listed;
  auto* rooms = reinterpret_cast<ClusterPair*>(bytes);
  Offer offer;
  for (int first = blockIdx.x; first < all.count; first += kThreads * gridDim.x) {
    if (threadIdx.x == 0) {
      listed = 0;
    }
    const int k = first + threadIdx.x * gridDim.x;
    const Clustering::Outcome outcome = k < all.count ? update(k) : Clustering::Outcome{};
    offer = {offer.own.or_nearer(outcome.own), offer.with_union.or_nearer(outcome.with_union)};
    const int count = __syncthreads_count(outcome.is_stale);
    if (count > 0) {
      if (outcome.is_stale) {
        stale[atomicAdd(&listed, 1)] = k;
      }
      __syncthreads();
    }
    for (int turn = 0; turn < count; ++turn) {
      offer.own = offer.own.or_nearer(seek_nearest(all, stale[turn], rooms + turn % 2 * kWarps));
    }
  }
  offer = {nearest_in_block(offer.own, rooms + 2 * kWarps),
           nearest_in_block(offer.with_union, rooms + 3 * kWarps)};
  if (threadIdx.x == 0) {
    offers[blockIdx.x] = offer;
  }
}

// Waits for all offers, and gives the next pair to join.
__device__ __forceinline__ ClusterPair accept_offers(const Clustering& all, const Offer* offers) {
  cooperative_groups::this_grid().sync();
  Offer best;
  for (unsigned block = threadIdx.x % kWarpThreads; block < gridDim.x; block += kWarpThreads) {
    const Offer offer = offers[block];
    best = {best.own.or_nearer(offer.own), best.with_union.or_nearer(offer.with_union)};
  }
  const ClusterPair with_union = nearest_in_warp(best.with_union);
  // The thread that will read it writes it.
  if (const int k = with_union.low;
      k >= 0 && k % gridDim.x == blockIdx.x && k / gridDim.x % kThreads == threadIdx.x) {
    all.nearest[k] = with_union;
  }
  return nearest_in_warp(best.own).or_nearer(with_union);
}

// Steps alternate between two sets of offers.
__global__ void __launch_bounds__(kThreads)
    join_clusters(const Clustering all, int first, int end, Offer* offers) {
  make_offer(all, offers + first % 2 * gridDim.x, [&](int k) {
    return Clustering::Outcome{{}, first == 0 ? ClusterPair{} : all.nearest[k], first == 0};
  });
  for (int step = first;; ++step) {
    const ClusterPair joined = accept_offers(all, offers + step % 2 * gridDim.x);
    if (step == end) {
      return;
    }
    if (blockIdx.x == 0 && threadIdx.x == kThreads - 1) {
      all.note(step, joined);
    }
    make_offer(all, offers + (step + 1) % 2 * gridDim.x,
               [&](int k) { return all.update(step, joined, k); });
  }
}

}  // namespace

void agglomerate(const Clustering& clustering, int first, int end, const Device& device) {
  Clustering all = clustering;
  void* offers = device.partial_states;
  std::array<void*, 4> parameters{&all, &first, &end, static_cast<void*>(&offers)};
  const int blocks = std::clamp(all.count / kWarpThreads, 1, device.multiprocessors);
  check(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(join_clusters), blocks, kThreads,
                                    parameters.data(), 0, device.stream),
        "clustering");
}

}  // namespace cuarray::cuda
