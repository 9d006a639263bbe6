// Whether a build can use a card. It needs no CUDA, so that it is tested without any.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace cuarray::cuda {

// Why not, or nothing. Compute capabilities are numbers such as 86. NVRTC compiles for those from
// `oldest` on, and nvcc has built code for the ascending ones in `built`.
inline std::string card_problem(int capability, bool has_pools, int oldest,
                                const std::vector<int>& built) {
  constexpr int kOldestSupported = 70;
  const auto name = [](int code) {
    return std::to_string(code / 10) + "." + std::to_string(code % 10);
  };
  const std::string card = "the GPU has compute capability " + name(capability);
  if (capability < kOldestSupported) {
    return card + ", and cuarray needs " + name(kOldestSupported) + " or more";
  }
  if (!has_pools) {
    return "the GPU or its driver has no memory pools, which cuarray needs";
  }
  if (capability < oldest) {
    return card + ", and the toolkit of this build needs " + name(oldest) + " or more";
  }
  const auto runs = [capability](int code) {
    return code / 10 == capability / 10 && code <= capability;
  };
  if (capability < built.back() && std::none_of(built.begin(), built.end(), runs)) {
    return card + ", which this build has no code for";
  }
  return "";
}

}  // namespace cuarray::cuda
