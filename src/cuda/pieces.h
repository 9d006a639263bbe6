// Cuts long work into launches that a screen's watchdog leaves alone.
#pragma once

#include <algorithm>

#include "core/base/dtype.h"
#include "core/runtime/interrupts.h"
#include "cuda/device.h"
#include "cuda/status.h"

namespace cuarray::cuda {

// Waits for the work so far, and throws if R has been interrupted meanwhile.
inline void heed_interrupt(const Device& device) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(device.stream, &capture), "computing");
  if (capture == cudaStreamCaptureStatusNone) {
    check(cudaStreamSynchronize(device.stream), "computing");
    if (InterruptWatch::is_interrupted()) {
      InterruptWatch::throw_if_interrupted();
    }
  }
}

// Calls launch(first, count) on runs of the `units`, which take about so many `operations` in all.
// Work that `may_stop` half done is interrupted between them.
template <class Launch>
void in_pieces(Length units, double operations, bool may_stop, const Device& device,
               Launch launch) {
  if (operations <= device.operations_in_launch()) {
    launch(Length{0}, units);
    return;
  }
  const double share = device.operations_in_launch() / operations;
  const auto step = std::max<Length>(static_cast<Length>(share * static_cast<double>(units)), 1);
  interruptibly(may_stop && !InterruptWatch::is_listening(), [&] {
    for (Length first = 0; first < units; first += step) {
      if (may_stop && first > 0) {
        heed_interrupt(device);
      }
      launch(first, std::min(step, units - first));
    }
  });
}

}  // namespace cuarray::cuda
