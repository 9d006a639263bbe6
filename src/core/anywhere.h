// Marks code that both back ends run, when nvcc compiles it ahead of time.
#pragma once

#ifdef __CUDACC__
#define CUARRAY_ANYWHERE __host__ __device__
#else
#define CUARRAY_ANYWHERE
#endif
