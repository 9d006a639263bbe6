// The kernels that give each matrix a team of threads.
#ifndef CUARRAY_KERNELS_BATCH_TEAMS_CUH
#define CUARRAY_KERNELS_BATCH_TEAMS_CUH

#include "batch/operations.h"

namespace cuarray::batch {

// Sizes that the compiler can see, which lets it unroll the loops and work out the addresses.
__forceinline__ Table sized(Table table, int rows, int columns) {
  table.rows = {nullptr, rows};
  table.columns = {nullptr, columns};
  table.leading.listed = nullptr;
  return table;
}

template <class Operation>
__forceinline__ void run_in_teams(const Job& job, const Teams& teams) {
  extern __shared__ __align__(16) char shared_workspaces[];
  const int lane = threadIdx.x & (teams.size - 1);
  const unsigned mask =
      teams.size >= 32 ? ~0U : ((1U << teams.size) - 1) << (threadIdx.x % 32 - lane);
  const Team team{lane, teams.size, mask};
  const int in_block = threadIdx.x / teams.size;
  const long long teams_in_block = blockDim.x / teams.size;
  const long long own = blockIdx.x * teams_in_block + in_block;
  char* memory = kInSharedMemory ? shared_workspaces + in_block * teams.workspace_bytes
                                 : teams.workspaces + own * teams.workspace_bytes;
  for (long long slice = job.first + own; slice < job.count; slice += gridDim.x * teams_in_block) {
    if (job.takes(slice)) {
      Operation::run(team, job, slice, memory);
    }
  }
}

// Judges what a vendor's routine made of a: its result x, any real values in c, its code in y, and
// for a solve its solution for the probe in z. The libraries do not guard against extreme scales.
template <class T>
struct RunAudit {
  template <class V>
  static double size_of(const Team& team, const Matrix<V>& stored, int form = 0) {
    const FormedMatrix<V> m{stored, form};
    return largest_part<V>(team, m.rows(), m.columns(), m);
  }

  static void run(const Team& team, const Job& job, long long slice, char* /*memory*/) {
    constexpr double kExtreme = sizeof(Real<T>) == sizeof(float) ? 1e12 : 1e100;
    const double size = size_of(team, job.a.at<T>(slice), job.a_form);
    const double estimate = size * job.a.rows[slice] * size_of(team, job.z.at<T>(slice));
    const bool sound = size < kExtreme && size > 1 / kExtreme && estimate < kDoubtfulCondition<T> &&
                       isfinite(size_of(team, job.x.at<T>(slice))) &&
                       isfinite(size_of(team, job.c.at<Real<T>>(slice))) &&
                       (job.y.data == nullptr || job.y.at<int>(slice)(0, 0) == 0);
    if (team.lane == 0) {
      job.report(slice, sound ? Status::ok : Status::doubtful);
    }
  }
};

// Starts a vendor's solve: x is b or the identity, and z is the probe.
template <class T>
struct RunRightSides {
  static void run(const Team& team, const Job& job, long long slice, char* /*memory*/) {
    if (job.inverts) {
      fill_identity(team, job.x.at<T>(slice));
    } else {
      fill(team, job.x.at<T>(slice), job.b.at<T>(slice));
    }
    fill(team, job.z.at<T>(slice), [](int row, int) { return probe<T>(row); });
  }
};

// Ends a vendor's determinant: a has its factors, and b its pivots.
template <class T>
struct RunPivotProduct {
  static void run(const Team& team, const Job& job, long long slice, char* /*memory*/) {
    write_determinant(team, job.a.at<T>(slice), job.b.at<int>(slice).data, true, job, slice);
  }
};

// As Arrange, but a slice that is not finite becomes the identity. A vendor's routine could fail on
// it in ways that reach the other slices.
template <class T>
struct RunFiniteCopy {
  static void run(const Team& team, const Job& job, long long slice, char* /*memory*/) {
    const FormedMatrix<T> a{job.a.at<T>(slice), job.a_form};
    if (isfinite(largest_part<T>(team, a.rows(), a.columns(), a.stored))) {
      fill(team, job.x.at<T>(slice), a);
    } else {
      fill_identity(team, job.x.at<T>(slice));
    }
  }
};

}  // namespace cuarray::batch

#endif
