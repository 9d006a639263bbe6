# A partition says how the rows fall into blocks. It is an environment, so that every object made
# from the user's function learns the `sizes` that one pass finds. That of an object's rows is
# `movable`. One that followed from a `budget` of bytes is made finer for a wider result. A
# distributed one also has a `cluster`, and the number of each block's worker in `owners`.

# An upload takes about 2 ms to reach full speed, which for this size is a small part.
largest_block_bytes <- 2^29
# A fit holds several arrays of a block's size, for this block and the next.
blocks_in_memory <- 16

new_partition <- function(sizes, movable = FALSE, ...) {
  # With this parent, a process that is sent blocks loads the package.
  list2env(list(sizes = as.double(sizes), movable = movable, ...), parent = topenv())
}

even_partition <- function(total, rows, budget = NULL) {
  rows <- max(min(rows, total, .Machine$integer.max), 1)
  rest <- total %% rows
  new_partition(c(rep(rows, total %/% rows), rest[rest > 0]), TRUE, budget = budget)
}

row_bytes <- function(x) {
  max(block_columns(x), 1) * if (x@plan$like$type %in% c("complex", "cfloat")) 16 else 8
}

budget_partition <- function(x, budget) {
  even_partition(block_rows(x), budget %/% row_bytes(x), budget)
}

block_budget <- function() {
  limit <- memory_limit()
  wanted <- largest_block_bytes * blocks_in_memory
  if (limit - gpu_stats()$bytes_live < min(wanted, 0.9 * limit)) {
    collect_garbage(TRUE)
  }
  min(limit - gpu_stats()$bytes_live, wanted) / blocks_in_memory
}

# Reads the blocks, with no upload, if no pass has yet. One that has failed may ask, as a traceback
# does, and is told NA.
block_sizes <- function(x) {
  partition <- x@plan$partition
  if (anyNA(partition$sizes) && !isTRUE(partition$in_pass)) {
    reading <- x@plan$steps[1L]
    reading[[1L]]$name <- "read_on_host"
    run_locally(
      new_pass(c(reading, new_step("list", list())), partition, "c"), partition,
      which(is.na(partition$sizes))
    )
  }
  partition$sizes
}

# The partition that several objects can share. Only an object's rows can be partitioned anew.
common_partition <- function(inputs) {
  partitions <- lapply(inputs, function(x) x@plan$partition)
  if (all(vapply(partitions, identical, NA, partitions[[1L]]))) {
    return(partitions[[1L]])
  }
  sizes <- lapply(inputs, block_sizes)
  totals <- vapply(sizes, sum, 0)
  if (any(totals != totals[[1L]])) {
    stop_cuarray(
      "shape", "incompatible dimensions: ",
      paste(vapply(inputs, describe_blocks, ""), collapse = " and ")
    )
  }
  fixed <- !vapply(partitions, `[[`, NA, "movable")
  distributed <- vapply(partitions, is_distributed, NA)
  common <- partitions[[order(!distributed, !fixed, -lengths(sizes))[[1L]]]]
  for (partition in partitions[fixed]) {
    if (!identical(partition$sizes, common$sizes)) {
      stop_cuarray(
        "shape", "blocks that are read or distributed must start at the same rows, but have sizes ",
        toString(describe_count(common$sizes), 60L), " and ",
        toString(describe_count(partition$sizes), 60L)
      )
    }
    if (is_distributed(partition)) {
      require_own_cluster(partition)
      if (!identical(partition$cluster, common$cluster)) {
        stop_cuarray("argument", "blocks on different clusters cannot be combined")
      }
    }
  }
  common
}

is_distributed <- function(partition) !is.null(partition$cluster)
