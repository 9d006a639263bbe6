# The least time that an H100 or H200 SXM could take over each workload, in milliseconds.

# The rates are those of the data sheets, each second: device memory, one direction of PCIe 5, and
# double precision with and without the tensor cores. The cards differ only in the first.
bandwidth <- as.double(Sys.getenv("CUARRAY_BENCH_BANDWIDTH", "3.35e12"))
least <- function(bytes = 0, link_bytes = 0, matrix_flops = 0, flops = 0) {
  1000 * max(bytes / bandwidth, link_bytes / 64e9, matrix_flops / 67e12, flops / 34e12)
}

# Reduction to tridiagonal form, and turning the vectors back.
eigen_flops <- function(order) (4 / 3 + 2) * order^3

least_for_batches <- function(order, count) {
  slice <- 8 * order^2
  triangle <- 8 * choose(order + 1, 2)
  times <- c(
    matmul = count * least(3 * slice, matrix_flops = 2 * order^3),
    chol = count * least(triangle + slice, matrix_flops = order^3 / 3),
    solve = count * least(slice + 16 * order, matrix_flops = 2 / 3 * order^3),
    inverse = count * least(2 * slice, matrix_flops = 2 * order^3),
    eigen_1e4 = 1e4 * least(triangle + slice + 8 * order, matrix_flops = eigen_flops(order))
  )
  setNames(times, paste0("batch_", names(times), "_n", order))
}

# An iteration reads the matrix once for each product, and reads and writes each vector it keeps.
least_for_grid <- function(side) {
  row <- 5 * 12 + 4
  times <- side^2 * c(
    spmv = least(row + 16), cg_200it = 200 * least(row + 3 * 16),
    lsmr_200it = 200 * least(2 * row + 5 * 16)
  )
  setNames(times, paste0(names(times), "_grid", side))
}

least_for_normal_equations <- least(8 * 1e6 * 200, matrix_flops = 1e6 * 200^2)
least_for_product <- least(matrix_flops = 2 * 8192^3)

least_ms <- c(
  up_1GiB = least(link_bytes = 2^30),
  down_1GiB = least(link_bytes = 2^30),
  density_1e8 = least(16 * 1e8),
  loglik_1e8 = least(16 * 1e8),
  small_step_1e3 = least(8 * 1e3),
  loop_factorise = least(2 * 8 * 1000 * 200),
  loop_descent = least(2 * 8 * 5000 * 50),
  sum_1e8 = least(8 * 1e8),
  margin0_sums_1e4 = least(8 * 1e8),
  margin1_sums_1e4 = least(8 * 1e8),
  matmul_8192 = least_for_product,
  crossprod_8192 = least_for_product / 2,
  crossprod_1e6x200 = least_for_normal_equations,
  cor_1e4x1e4 = least(matrix_flops = 1e4^3),
  network_12625 = least(link_bytes = 8 * 12625^2, matrix_flops = (128 + 12625) * 12625^2),
  heat_2000it_4096 = 2000 * least(16 * 4096^2),
  sort_1e8 = least(16 * 1e8),
  cumsum_1e8 = least(16 * 1e8),
  median_1e8 = least(8 * 1e8),
  rnorm_1e8 = least(8 * 1e8),
  "fft_2^24" = least(32 * 2^24),
  chol_8192 = least(matrix_flops = 8192^3 / 3),
  solve_8192 = least(matrix_flops = 2 / 3 * 8192^3),
  eigen_4096 = least(matrix_flops = eigen_flops(4096)),
  svd_4096 = least(matrix_flops = 2 * eigen_flops(4096)),
  lstsq_1e6x200 = least_for_normal_equations,
  logistic_10it_1e6x200 = 10 * least_for_normal_equations,
  dist_2e4x64 = choose(2e4, 2) * least(8, flops = 3 * 64),
  rowVars_1e6x100 = least(8 * 1e8),
  rowMedians_1e6x100 = least(8 * 1e8),
  rowRanks_1e6x100 = least(12 * 1e8),
  hclust_12625 = least(8 * choose(12625, 2)),
  unlist(Map(least_for_batches, c(4, 8, 16, 32), c(1e6, 1e6, 1e5, 1e5))),
  batch_chol_mixed = mean(sapply(2:32, function(order) least_for_batches(order, 1e5)[[2L]])),
  batch_lm_1e5 = 1e5 * 50 * least(6 * 8 + 4),
  least_for_grid(300),
  least_for_grid(2000),
  # Lanczos's method needs at least two products for each triplet.
  svds_50_30000x500000 = 2 * 50 * least(12 * 4.5e8),
  # Its points take 54.9 steps on average.
  mandelbrot_2048 = 2048^2 * 54.9 * least(flops = 8),
  mmgpu_8192 = least_for_product,
  gemmgpu_8192 = least_for_product,
  "axpygpu_2^28" = least(24 * 2^28),
  blocks_crossprod_4GiB = least(link_bytes = 2^32),
  blocks_lstsq_4GiB = least(link_bytes = 2^32)
)

share_of_limit <- function(workload, ms) {
  percent <- 100 * least_ms[workload] / ms
  ifelse(is.na(percent), "", ifelse(percent < 1, "<1%", sprintf("%.0f%%", percent)))
}
