// One operation on a batch of matrices, as the kernels and the CPU's threads receive it.
#ifndef CUARRAY_KERNELS_BATCH_JOB_H
#define CUARRAY_KERNELS_BATCH_JOB_H

namespace cuarray::batch {

// A column-major matrix in someone else's memory.
template <class T>
struct Matrix {
  T* data;
  int rows;
  int columns;
  long long leading;

  T& operator()(int row, int column) const { return data[row + column * leading]; }
  [[nodiscard]] Matrix block(int row, int column, int block_rows, int block_columns) const {
    return {data + row + column * leading, block_rows, block_columns, leading};
  }
  // All that is below and to the right of an element, and that element.
  [[nodiscard]] Matrix from(int row, int column) const {
    return block(row, column, rows - row, columns - column);
  }
};

// A number for each matrix: listed, or else the same for all.
struct Field {
  const int* listed;
  int common;

  int operator[](long long slice) const { return listed != nullptr ? listed[slice] : common; }
};

// Where the matrices are. Offsets are listed, or else go up by `stride`.
struct Table {
  void* data;
  const double* offsets;
  long long stride;
  Field rows;
  Field columns;
  Field leading;

  template <class T>
  [[nodiscard]] Matrix<T> at(long long slice) const {
    const auto offset =
        offsets != nullptr ? static_cast<long long>(offsets[slice]) : slice * stride;
    return {static_cast<T*>(data) + offset, rows[slice], columns[slice], leading[slice]};
  }
};

// A fast kernel leaves a slice `doubtful` at any sign of trouble, and a careful one then redoes it.
// The reasons for failure are in the order of batch_status()'s words.
enum class Status : unsigned char { ok, non_finite, singular, indefinite, unconverged, doubtful };

// Raised for the host to see, so that it need not read each slice's status.
struct StatusFlags {
  int failure;
  int doubt;
};

// How an operand is read. With kUpper or kLower the other triangle is zero, unless it is mirrored.
enum Form : unsigned char {
  kTransposed = 1,
  kConjugated = 2,
  kUpper = 4,
  kLower = 8,
  kMirrored = 16,
  kUnit = 32,
  kReversed = 64,  // its columns are in reverse order
};

struct Job {
  // Operands, and results. One that is not used has no data, and sizes of zero.
  Table a, b, c;
  Table x, y, z;
  int a_form;
  int b_form;
  double alpha_re, alpha_im;
  double beta_re, beta_im;
  double tolerance;
  // The bands of a banded matrix.
  int below;
  int above;

  long long count;
  // A launch of teams starts at this slice.
  long long first;
  Status* status;
  StatusFlags* alarms;
  // A launch takes the slices whose extent is in this range.
  int smallest;
  int largest;
  bool b_has_extent;
  // A solve has no b.
  bool inverts;
  bool only_doubtful;

  [[nodiscard]] bool takes(long long slice) const {
    if (slice >= count || (only_doubtful && status[slice] != Status::doubtful)) {
      return false;
    }
    const auto larger = [](int p, int q) { return p > q ? p : q; };
    const int of_b = b_has_extent ? larger(b.rows[slice], b.columns[slice]) : 0;
    const int extent = larger(larger(a.rows[slice], a.columns[slice]), of_b);
    return extent >= smallest && extent <= largest;
  }

  void report(long long slice, Status outcome) const {
    status[slice] = outcome;
    if (outcome != Status::ok) {
      (outcome == Status::doubtful ? alarms->doubt : alarms->failure) = 1;
    }
  }
};

// Sizes that an operation's workspace depends on: of a, and the columns of b.
struct Extents {
  int rows;
  int columns;
  int right;
};

// How a launch gives each matrix a team of threads, and each team its workspace.
struct Teams {
  int size;
  long long workspace_bytes;
  // Null if the workspaces are in shared memory.
  char* workspaces;
};

}  // namespace cuarray::batch

#endif
