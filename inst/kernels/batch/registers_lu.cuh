// Elimination with partial pivoting, in registers. Rows stay in their threads, each of which notes
// the step at which its row was the pivot.
#ifndef CUARRAY_KERNELS_BATCH_REGISTERS_LU_CUH
#define CUARRAY_KERNELS_BATCH_REGISTERS_LU_CUH

#include "batch/registers.cuh"

namespace cuarray::batch {

// The leading bits of a size, which order sizes as whole numbers do. NaN is the largest.
__forceinline__ unsigned high_bits(double size) { return __double2hiint(size) & 0x7fffffffU; }
__forceinline__ unsigned high_bits(float size) { return __float_as_uint(size) & 0x7fffffffU; }
__forceinline__ unsigned low_bits(double size) { return __double2loint(size); }
__forceinline__ unsigned low_bits(float /*size*/) { return 0; }

struct RowsInRegisters {
  T row[kRows];
  // The thread whose row was the pivot at each step, and this thread's own step.
  int pivot_lanes[kRows];
  int step = kLanes;
  // Where LAPACK would have moved this row by now, and its pivot for this thread's step.
  int position;
  int exchanged_with = 0;
  T pivot = number<T>(1);
  T inverse_pivot = number<T>(1);
  Real<T> size = 0;

  __forceinline__ RowsInRegisters(const GroupLane& me, const Matrix<T>& a) : position(me.lane) {
    me.load_row(row, a.rows, a);
    EACH(k, kRows) { size += me.lane < a.rows ? magnitude(row[k]) : 0; }
  }

  // The largest sum over a row, roughly.
  __forceinline__ double norm(const GroupLane& me) const {
    return __hiloint2double(me.highest(high_bits(double{size})), 0);
  }

  // Where the choice cannot be seen, sizes that agree to five digits count as equal.
  template <bool AsLapack>
  __forceinline__ int choose_pivot(const GroupLane& me, int k, Real<T> own) {
    const bool free = step == kLanes && me.lane < kRows;
    if (!AsLapack) {
      const unsigned key = 0x80000000U | (high_bits(own) & ~31U) | (31 - me.lane);
      return 31 - static_cast<int>(me.highest(free ? key : 0) & 31U);
    }
    const unsigned high = me.highest(free ? high_bits(own) : 0);
    const bool near = free && high_bits(own) == high;
    const unsigned low = me.highest(near ? low_bits(own) : 0);
    const unsigned best =
        me.highest(near && low_bits(own) == low ? (32 - position) * 32 + me.lane : 0);
    const int lane = best % 32;
    const int from = 32 - static_cast<int>(best / 32);
    exchanged_with = me.lane == lane ? from : exchanged_with;
    position = me.lane == lane ? k : (position == k ? from : position);
    return lane;
  }

  // With `Inverts` this is Gauss-Jordan elimination, which leaves the inverse in place.
  template <bool AsLapack, bool Inverts>
  __forceinline__ void eliminate(const GroupLane& me) {
    EACH(k, kRows) {
      const int lane = pivot_lanes[k] = choose_pivot<AsLapack>(me, k, magnitude(row[k]));
      const T divisor = shuffle(row[k], lane);
      const T inverse = number<T>(1) / divisor;
      if (me.lane == lane) {
        step = k;
        pivot = divisor;
        inverse_pivot = inverse;
      }
      const bool changes = Inverts ? me.lane != lane : step == kLanes;
      const T multiple = changes ? row[k] * inverse : number<T>(0);
      if (Inverts) {
        row[k] = changes ? -multiple : number<T>(1);
      } else if (changes) {
        row[k] = multiple;
      }
      EACH(j, kRows) {
        if (Inverts ? j != k : j > k) {
          row[j] = fused_multiply_add(row[j], -multiple, shuffle(row[j], lane));
        }
      }
    }
  }

  __forceinline__ T forward(T own) const {
    EACH(k, kRows - 1) {
      const T known = shuffle(own, pivot_lanes[k]);
      own = step > k ? fused_multiply_add(own, -row[k], known) : own;
    }
    return own;
  }

  // Gives element `step` of the solution.
  __forceinline__ T backward(T own) const {
#pragma unroll
    for (int k = kRows - 1; k > 0; --k) {
      const T known = shuffle(own * inverse_pivot, pivot_lanes[k]);
      own = step < k ? fused_multiply_add(own, -row[k], known) : own;
    }
    return own * inverse_pivot;
  }
};

template <class Unused = void>
__forceinline__ void solve_in_registers(const Job& job) {
  const GroupLane me(job);
  if (me.warp_is_idle()) {
    return;
  }
  const Matrix<T> b = me.matrix(job.b);
  const auto right = [&](int j) {
    return me.lane < b.rows && j < b.columns ? b(me.lane, j) : number<T>(0);
  };
  T own = right(0);
  RowsInRegisters lu(me, me.matrix(job.a));
  lu.eliminate<false, false>(me);
  const bool has_row = lu.step < b.rows;
  const T probed = lu.backward(has_row ? probe<T>(me.lane) : number<T>(0));
  bool sound = lu.norm(me) * magnitude(probed) < kDoubtfulCondition<T>;
  const Matrix<T> x = me.matrix(job.x);
  const int columns = warp_max(b.columns);
#pragma unroll 1
  for (int j = 0; j < columns; own = right(++j)) {
    const T solved = lu.backward(lu.forward(own));
    sound = sound && is_finite(solved);
    if (has_row && j < b.columns) {
      x(lu.step, j) = solved;
    }
  }
  me.report(job, sound);
}

template <class Unused = void>
__forceinline__ void invert_in_registers(const Job& job) {
  const GroupLane me(job);
  if (me.warp_is_idle()) {
    return;
  }
  RowsInRegisters lu(me, me.matrix(job.a));
  lu.eliminate<false, true>(me);
  const Matrix<T> x = me.matrix(job.x);
  Real<T> size = 0;
  EACH(k, kRows) {
    if (me.within(lu.step, x.rows, kRows) && me.within(lu.pivot_lanes[k], x.rows, kLanes)) {
      // Adding zero drops a zero's sign, which padding can change.
      const T element = x(lu.step, lu.pivot_lanes[k]) =
          fused_multiply_add(number<T>(0), lu.row[k], lu.inverse_pivot);
      size += magnitude(element);
    }
  }
  me.report(job, lu.norm(me) * size < kDoubtfulCondition<T>);
}

template <bool Determinant>
__forceinline__ void factor_in_registers(const Job& job) {
  const GroupLane me(job);
  if (me.warp_is_idle()) {
    return;
  }
  const Matrix<T> a = me.matrix(job.a);
  const Matrix<T> x = me.matrix(job.x);
  RowsInRegisters lu(me, a);
  lu.eliminate<true, false>(me);
  bool sound = is_finite(lu.inverse_pivot);
  EACH(k, kRows) { sound = sound && is_finite(lu.row[k]); }
  if (Determinant) {
    T sign = phase(lu.step < kLanes && lu.exchanged_with != lu.step ? -lu.pivot : lu.pivot);
    double logarithm = log(modulus(lu.pivot));
#pragma unroll
    for (int distance = kLanes / 2; distance > 0; distance /= 2) {
      sign = sign * shuffle(sign, me.lane ^ distance);
      logarithm += shuffle(logarithm, me.lane ^ distance);
    }
    if (me.active && me.lane == 0) {
      x(0, 0) = sign;
      me.matrix<double>(job.y)(0, 0) = logarithm;
    }
  } else if (lu.step < a.rows) {
    me.matrix<int>(job.y)(lu.step, 0) = lu.exchanged_with + 1;
    EACH(k, kRows) {
      if (k < a.rows) {
        x(lu.step, k) = lu.row[k];
      }
    }
  }
  me.report(job, sound);
}

}  // namespace cuarray::batch

#endif
