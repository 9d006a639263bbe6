// The kernels that give each matrix a team of threads.
#ifndef CUARRAY_KERNELS_BATCH_TEAMS_CUH
#define CUARRAY_KERNELS_BATCH_TEAMS_CUH

#include "batch_operations.h"

namespace cuarray::batch {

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
  for (long long slice = own; slice < job.count; slice += gridDim.x * teams_in_block) {
    if (job.takes(slice)) {
      Operation::run(team, job, slice, memory);
    }
  }
}

// Judges what a vendor's routine made of a: its result x, its code in y, and for a solve its
// solution for the probe in z.
template <class T>
struct RunAudit {
  static void run(const Team& team, const Job& job, long long slice, char* /*memory*/) {
    const auto size_of = [&](const Table& table, int form) {
      const Formed<T> m{table.at<T>(slice), form};
      return largest_part<T>(team, m.rows(), m.columns(), m);
    };
    const double estimate = size_of(job.a, job.a_form) * job.a.rows[slice] * size_of(job.z, 0);
    const bool sound = estimate < kDoubtfulCondition<T> && isfinite(size_of(job.x, 0)) &&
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

// Copies a Hermitian matrix for a vendor's eigensolver, which one value that is not finite could
// keep from converging on any slice.
template <class T>
struct RunFiniteCopy {
  static void run(const Team& team, const Job& job, long long slice, char* /*memory*/) {
    if (!fill_finite(team, job.x.at<T>(slice), job.a.at<T>(slice))) {
      fill_identity(team, job.x.at<T>(slice));
    }
  }
};

}  // namespace cuarray::batch

#endif
