// Kernels for matrices of order 32 or less, compiled for the order at hand. A group of kLanes
// threads holds one matrix in registers, a row or column each. A smaller matrix is padded with the
// identity. At any sign of trouble a slice is left doubtful, for batch/operations.h to redo.
//
// The generated source defines T, kLanes and kWarps; the forms kFormOfA and kFormOfB; the largest
// sizes kRows, kDepth and kColumns; kUniform, which says that every matrix has just those sizes;
// and kPacked, which says that they also lie at even steps and have no gaps between columns.
#ifndef CUARRAY_KERNELS_BATCH_REGISTERS_CUH
#define CUARRAY_KERNELS_BATCH_REGISTERS_CUH

#include "batch/systems.h"

#define EACH(k, count) _Pragma("unroll") for (int k = 0; k < (count); ++k)

namespace cuarray::batch {

constexpr unsigned kFullWarpMask = ~0U;

template <class V>
__forceinline__ V shuffle(V value, int lane) {
  return __shfl_sync(kFullWarpMask, value, lane, kLanes);
}
template <class R>
__forceinline__ Pair<R> shuffle(Pair<R> value, int lane) {
  return {shuffle(value.re, lane), shuffle(value.im, lane)};
}

__forceinline__ int warp_max(int own) {
#pragma unroll
  for (int distance = 16; distance >= kLanes; distance /= 2) {
    own = max(own, __shfl_xor_sync(kFullWarpMask, own, distance));
  }
  return own;
}

// One thread's part in a group. The groups of a warp keep in step, also those with nothing to do.
struct GroupLane {
  long long slice;
  int lane;
  // The place in the warp of the group's first thread.
  int base;
  bool active;

  explicit GroupLane(const Job& job)
      : slice((blockIdx.x * (32LL * kWarps) + threadIdx.x) / kLanes),
        lane(threadIdx.x % kLanes),
        base(threadIdx.x % 32 - lane),
        active(kUniform ? slice < job.count : job.takes(slice)) {}

  bool warp_is_idle() const { return !kUniform && !__any_sync(kFullWarpMask, active); }

  // Addresses are cheapest if the compiler knows the number of rows, which then gives them all.
  template <class V = T>
  __forceinline__ Matrix<V> matrix(const Table& table, int rows = kRows) const {
    if (kPacked) {
      return {static_cast<V*>(table.data) + slice * table.stride, active ? rows : 0,
              active ? table.columns.common : 0, rows};
    }
    return active ? table.at<V>(slice) : Matrix<V>{};
  }
  // Whether an index is within a size, which is `largest` unless the sizes vary.
  bool within(int index, int size, int largest) const {
    return kUniform ? active && index < largest : index < size;
  }
  unsigned votes(bool own) const {
    return (__ballot_sync(kFullWarpMask, own) >> base) & (kFullWarpMask >> (32 - kLanes));
  }
  unsigned highest(unsigned key) const {
#if __CUDA_ARCH__ >= 800
    if (kLanes == 32) {
      return __reduce_max_sync(kFullWarpMask, key);
    }
#endif
#pragma unroll
    for (int distance = kLanes / 2; distance > 0; distance /= 2) {
      key = max(key, __shfl_xor_sync(kFullWarpMask, key, distance));
    }
    return key;
  }
  void report(const Job& job, bool sound) const {
    const bool all_sound = votes(!sound) == 0;
    if (active && lane == 0) {
      job.report(slice, all_sound ? Status::ok : Status::doubtful);
    }
  }
  // This thread's row of a square matrix.
  template <class Source>
  __forceinline__ void load_row(T (&row)[kRows], int order, Source source) const {
    EACH(k, kRows) {
      const bool inside = within(lane, order, kRows) && within(k, order, kRows);
      row[k] = inside ? source(lane, k) : number<T>(k == lane ? 1 : 0);
    }
  }
};

template <class Unused = void>
__forceinline__ void product_in_registers(const Job& job) {
  __shared__ __align__(16) T tiles[kWarps][kColumns][32];
  const GroupLane me(job);
  if (me.warp_is_idle()) {
    return;
  }
  auto& right = tiles[threadIdx.x / 32];
  const Matrix<T> a = me.matrix(job.a, (kFormOfA & kTransposed) != 0 ? kDepth : kRows);
  const Matrix<T> b = me.matrix(job.b, (kFormOfB & kTransposed) != 0 ? kColumns : kDepth);
  const Matrix<T> c = me.matrix(job.c);
  const Matrix<T> x = me.matrix(job.x);
  const int depth = FormedMatrix<T>{a, kFormOfA}.columns();
  const bool has_row = me.within(me.lane, x.rows, kRows);
  T row[kDepth];
  EACH(k, kDepth) {
    row[k] = has_row && me.within(k, depth, kDepth) ? factor_element(a, kFormOfA, me.lane, k)
                                                    : number<T>(0);
  }
  EACH(j, kColumns) {
    const bool inside = me.within(me.lane, depth, kDepth) && me.within(j, x.columns, kColumns);
    right[j][me.base + me.lane] = inside ? factor_element(b, kFormOfB, me.lane, j) : number<T>(0);
  }
  __syncwarp();
#pragma unroll 4
  for (int j = 0; j < kColumns; ++j) {
    T total = number<T>(0);
    EACH(k, kDepth) { total = fused_multiply_add(total, row[k], right[j][me.base + k]); }
    if (has_row && me.within(j, x.columns, kColumns)) {
      x(me.lane, j) = weighted(job, total, c, me.lane, j);
    }
  }
}

// Memory is read and written down columns, but a thread works on a column. A tile turns it round.
template <class Unused = void>
__forceinline__ void cholesky_in_registers(const Job& job) {
  __shared__ T tiles[kWarps][kLanes][33];
  const GroupLane me(job);
  if (me.warp_is_idle()) {
    return;
  }
  const auto tile = [&](int i, int j) -> T& { return tiles[threadIdx.x / 32][j][me.base + i]; };
  const Matrix<T> a = me.matrix(job.a);
  T column[kRows];
  me.load_row(column, a.rows, [&](int i, int j) { return i <= j ? a(i, j) : number<T>(0); });
  EACH(j, kRows) { tile(me.lane, j) = column[j]; }
  __syncwarp();
  EACH(i, kRows) { column[i] = me.lane < kRows ? tile(i, me.lane) : number<T>(0); }
  bool sound = true;
  EACH(k, kRows) {
    const Real<T> square = shuffle(real(column[k]), k);
    const Real<T> inverse = rsqrt(square);
    const T own = me.lane < k ? number<T>(0) : column[k] * inverse;
    // One step of Newton's method makes the root exact where it can be.
    const Real<T> rough = square * inverse;
    const Real<T> root =
        fused_multiply_add(rough, fused_multiply_add(square, -rough, rough), inverse / 2);
    sound = sound && is_finite(own) && isfinite(root);
    tile(k, me.lane) = me.lane == k ? number<T>(root) : own;
    __syncwarp();
    EACH(i, kRows) {
      if (i > k) {
        column[i] = fused_multiply_add(column[i], -conjugate(tile(k, i)), own);
      }
    }
  }
  const Matrix<T> x = me.matrix(job.x);
  EACH(j, kRows) {
    if (me.within(me.lane, x.rows, kRows) && me.within(j, x.rows, kRows)) {
      x(me.lane, j) = tile(me.lane, j);
    }
  }
  me.report(job, sound);
}

// Solves t x = from, with a row of t in each thread. It tells whether this thread met no trouble.
template <int Form>
__forceinline__ bool substitute_rows(const GroupLane& me, const Matrix<T>& t, const Matrix<T>& from,
                                     const Matrix<T>& x) {
  constexpr bool kUpwards = ((Form & kUpper) != 0) != ((Form & kTransposed) != 0);
  T row[kRows];
  me.load_row(row, t.rows, FormedMatrix<T>{t, Form});
  const T diagonal = me.lane < t.rows ? FormedMatrix<T>{t, Form}(me.lane, me.lane) : number<T>(1);
  const T inverse = number<T>(1) / diagonal;
  bool sound = is_finite(inverse);
  EACH(k, kRows) { sound = sound && is_finite(row[k]); }
  const int columns = warp_max(x.columns);
#pragma unroll 1
  for (int j = 0; j < columns; ++j) {
    const bool inside = me.lane < x.rows && j < x.columns;
    T own = inside ? from(me.lane, j) : number<T>(0);
    EACH(step, kRows - 1) {
      const int k = kUpwards ? kRows - 1 - step : step;
      const T known = shuffle(own * inverse, k);
      own = (kUpwards ? me.lane < k : me.lane > k) ? fused_multiply_add(own, -row[k], known) : own;
    }
    own = own / diagonal;
    sound = sound && is_finite(own);
    if (inside) {
      x(me.lane, j) = own;
    }
  }
  return sound;
}

// With `Twice`, a is a Cholesky factor.
template <bool Twice>
__forceinline__ void substitute_in_registers(const Job& job) {
  const GroupLane me(job);
  if (me.warp_is_idle()) {
    return;
  }
  const Matrix<T> a = me.matrix(job.a);
  const Matrix<T> x = me.matrix(job.x);
  constexpr int kFirstForm = Twice ? kUpper | kTransposed | kConjugated : kFormOfA;
  const bool first = substitute_rows<kFirstForm>(me, a, me.matrix(job.b), x);
  const bool second = !Twice || substitute_rows<kUpper>(me, a, x, x);
  me.report(job, first && second);
}

}  // namespace cuarray::batch

#endif
