# k-means of blocks.

blocks_kmeans <- function(
  x,
  centers,
  iter.max = 10L,
  nstart = 1L,
  algorithm = c("Hartigan-Wong", "Lloyd", "Forgy", "MacQueen"),
  trace = FALSE
) {
  if (missing(algorithm)) {
    message("kmeans() of a gpuBlocks uses algorithm = \"Lloyd\"")
  } else if (
    !with_error_class("argument", match.arg(algorithm, kmeans_algorithms)) %in% c("Lloyd", "Forgy")
  ) {
    stop_cuarray(
      "argument",
      "kmeans() of a gpuBlocks needs algorithm = \"Lloyd\": the others move one point at a time"
    )
  }
  if (missing(centers)) {
    stop_cuarray("argument", "'centers' must be a number or a matrix")
  }
  require_real_blocks(x)
  x <- as_column_matrix(x)
  means <- reduce_slices(x, "mean", "columns")$values
  if (block_rows(x) > 0) {
    require_finite(means, "x")
  }
  best <- best_clustering(
    x, iter.max, blocks_lloyd,
    blocks_starts(x, centers, check_sizes(nstart, "nstart", 1L))
  )
  best$cluster <- with_row_names(best$cluster, x@plan$row_names)
  kmeans_result(x, best, means)
}

# Base R draws from the distinct rows. So does this if they are few. Otherwise it draws from all
# rows, which is the same if none is repeated, and turns to the first distinct ones after a repeat.
most_distinct_rows <- 1000

blocks_starts <- function(x, centers, nstart) {
  distinct <- NULL
  starts <- starting_centres(x, centers, nstart, function(x) {
    limit <- max(most_distinct_rows, 2 * as_host(centers))
    distinct <<- fold_blocks("distinct_part", "joined_distinct", x, limit)[[1L]]$rows
    if (nrow(distinct) < limit) distinct else x
  })
  lapply(starts, function(start) {
    if (!is.null(distinct) && any(duplicated(start))) {
      start <- distinct[sample.int(nrow(distinct), nrow(start)), , drop = FALSE]
    }
    bare_matrix(start)
  })
}

distinct_part <- function(x, limit) {
  list(list(rows = eval_async(utils::head(unique(bare_matrix(x)), limit)), limit = limit))
}

joined_distinct <- function(a, b) {
  if (nrow(a$rows) == a$limit) a else distinct_part(rbind(a$rows, b$rows), a$limit)[[1L]]
}

nearest_block <- function(x, centres) nearest_centres(bare_matrix(x), centres)

# `centres` are those that the rows are assigned to.
clusters_part <- function(x, centres) {
  cluster <- nearest_block(x, centres)
  size <- tabulate(cluster, nrow(centres))
  list(size = size + 0, sums = cluster_sums(bare_matrix(x), cluster, size))
}

within_part <- function(x, assigning, centres) {
  cluster <- nearest_block(x, assigning)
  list(within_squares(bare_matrix(x), centres, cluster, tabulate(cluster, nrow(centres))))
}

# Sums do not vary from run to run, so the centres repeat exactly when the clusters do. That saves
# keeping a label for each row.
blocks_lloyd <- function(x, centres, most_steps) {
  step <- 1L
  while (step <= most_steps) {
    assigning <- centres
    found <- fold_blocks("clusters_part", "+", x, assigning)
    centres <- gpu_eval(found$sums / found$size)
    same <- step > 1L && isTRUE(all(centres == assigning | (is.na(centres) & is.na(assigning))))
    if (same || nrow(centres) == 1L) {
      break
    }
    step <- step + 1L
  }
  size <- integers_if_fit(found$size)
  within <- fold_blocks("within_part", "+", x, assigning, centres)[[1L]]
  lloyd_result(map_blocks("nearest_block", x, assigning), centres, within, size, step, most_steps)
}
