// For kernels that are launched before the one ahead of them has ended: see src/cuda/launch.h.
#ifndef CUARRAY_KERNELS_ENGINE_OVERLAP_CUH
#define CUARRAY_KERNELS_ENGINE_OVERLAP_CUH

namespace cuarray::grid {

__device__ inline void admit_next_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

// Waits for all earlier work, and then lets the next kernel be set up.
__device__ inline void await_earlier_work() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  admit_next_kernel();
}

}  // namespace cuarray::grid

#endif
