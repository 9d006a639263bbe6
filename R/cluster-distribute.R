#' Distribute a large matrix over a cluster
#'
#' `gpu_distribute()` partitions a matrix into blocks of rows, and gives each worker of a cluster
#' some consecutive blocks to keep on its device. Functions in [cuarray-blocks], such as `cor()` and
#' `glm.fit()`, then run on all workers at once, and only small summaries are sent back.
#'
#' Each worker needs this version of cuarray. Workers on one machine are assigned its GPUs in turn,
#' and share them if there are too few. One with no GPU uses the CPU back end, and one that has
#' already used cuarray keeps its device. `gpu_info(cluster)` shows the assignment. Two workers
#' sharing one GPU have been tested; several GPUs and several machines have not.
#'
#' @section Memory and failures:
#' Once nothing refers to the result, or to anything made from it, the workers free its blocks at
#' cuarray's next call to the cluster. Call `gc()` to have them do so at once.
#'
#' If a worker dies or a block cannot be read, the error names it. After an error or an interrupt
#' the workers finish their current block, and the cluster can be used again. Only an interrupt in
#' the middle of a message to or from a worker disconnects that worker.
#'
#' The cluster must have no other calls pending, such as unresolved futures. The result works only
#' in the process that made it, and until the cluster is stopped.
#'
#' @param x Anything that [gpu_blocks()] takes or returns. This process reads and sends its rows.
#' @param cluster A cluster, as from [parallel::makeCluster()], `parallelly::makeClusterPSOCK()` or
#'   `mirai::make_cluster()`.
#' @param rows The number of rows in a block. The default depends on the workers' memory.
#' @param read,count In place of `x`, as for [gpu_blocks()]. Each worker calls `read` once for each
#'   of its blocks, so the data do not pass through this process. The function is sent with its
#'   environment, unless that is the global one: see [parallel::clusterExport()].
#' @return A `gpuBlocks`.
#' @examples
#' cluster <- parallel::makeCluster(2)
#' gpu_info(cluster)
#' x <- gpu_distribute(quakes, cluster)
#' cor(x)
#' parallel::stopCluster(cluster)
#' @export
gpu_distribute <- function(x, cluster, rows = NULL, read = NULL, count = NULL) {
  # With `read` named, the cluster may come first.
  if (missing(cluster) && !missing(x) && inherits(x, "cluster")) {
    return(gpu_distribute(cluster = x, rows = rows, read = read, count = count))
  }
  check_block_arguments(!missing(x), rows, read, count)
  # Blocks that are no longer in use make room first.
  collect_garbage(TRUE)
  enlisted <- start_workers(if (!missing(cluster)) cluster)
  cluster <- enlisted$cluster
  workers <- enlisted$table
  if (missing(x)) {
    x <- read_blocks(read, count, NULL)
  } else if (!is_blocks(x)) {
    x <- sliced_blocks(x, "x")
    x@plan$partition$budget <- largest_block_bytes
  }
  if (is_distributed(x@plan$partition)) {
    stop_cuarray("argument", "'x' is already distributed")
  }
  if (is.null(rows) && !is.null(x@plan$partition$budget)) {
    budget <- min(
      (workers$memory_limit - workers$bytes_live) / blocks_in_memory, largest_block_bytes
    )
    each <- ceiling(block_rows(x) * row_bytes(x) / budget / length(cluster))
    rows <- max(ceiling(block_rows(x) / max(each, 1) / length(cluster)), 1)
  }
  sizes <- gpu_blocks(x, rows)@plan$partition$sizes
  owners <- floor((seq_along(sizes) - 1) * length(cluster) / length(sizes)) + 1
  x@plan <- repartition_plan(
    x@plan, new_partition(sizes, cluster = cluster, owners = owners, home = process_mark())
  )
  x
}

# A copy of the environment in another process, or read from a file, is not identical to it.
process_mark <- function() {
  state$token <- state$token %or% new.env(parent = emptyenv())
  list(state$token, Sys.getpid())
}

require_own_cluster <- function(partition) {
  if (!identical(partition$home, process_mark())) {
    stop_cuarray(
      "device", "distributed blocks work only in the process that made them, not in a forked ",
      "child or a worker, nor after saving"
    )
  }
}

# A plan on another partition. If that is distributed, the workers are sent what they lack.
repartition_plan <- function(plan, partition) {
  plan$partition <- partition
  if (!is_distributed(partition)) {
    return(plan)
  }
  require_own_cluster(partition)
  names <- vapply(plan$steps, `[[`, "", "name")
  for (k in which(names %in% c("slice_block", "read_block"))) {
    lease <- new_lease(partition)
    if (names[[k]] == "slice_block") {
      like <- plan$steps[[k]]$arguments[[4L]]
      send_blocks(plan$steps[[k]]$arguments[[1L]], like, partition, lease$id)
    } else {
      like <- read_on_workers(plan$steps[k], partition, lease$id)
      plan$like <- plan$like %or% like
    }
    plan$steps[[k]] <- new_step("held_block", list(lease$id, quote(.number), like$type))[[1L]]
    plan$leases[[lease$id]] <- lease
  }
  plan
}

# Each round sends a block to every worker that lacks any.
send_blocks <- function(x, like, partition, id) {
  report <- pass_reporter(length(partition$sizes))
  firsts <- cumsum(partition$sizes) - partition$sizes
  turns <- seq_along(partition$owners) - base::match(partition$owners, partition$owners)
  for (turn in unique(turns)) {
    requests <- vector("list", length(partition$cluster))
    for (number in which(turns == turn)) {
      block <- with_block_errors(number, rows_of(x, firsts[[number]], partition$sizes[[number]]))
      requests[[partition$owners[[number]]]] <- list(without_names(block), like, id, number)
    }
    ask_workers(partition$cluster, "receive_block", requests)
    report(sum(turns <= turn))
  }
}

without_names <- function(x) {
  if (is.null(dim(x))) `names<-`(x, NULL) else `dimnames<-`(x, if (!is.atomic(x)) list(NULL, NULL))
}

# Notes the blocks' sizes in the partition, and gives what they are like.
read_on_workers <- function(reading, partition, id) {
  keeping <- new_step("keep_block", list(as.name(names(reading)), id, quote(.number)))
  found <- run_on_workers(
    new_pass(c(reading, keeping), partition, "c"), partition, seq_along(partition$sizes)
  )
  like <- found$like[[1L]]
  for (number in seq_along(found$like)) {
    like$type <- with_block_errors(number, {
      require_like(found$like[[number]], like)
      common_block_type(found$like[[number]]$type, like$type)
    })
  }
  partition$sizes <- as.double(found$rows)
  like
}

# The blocks that this process holds as a worker: for each lease, a list by number.
worker_blocks <- new.env(parent = emptyenv())

receive_block <- function(block, like, id, number) {
  with_block_errors(number, keep_block(rows_on_device(block, 0, NROW(block), like), id, number))
  NULL
}

keep_block <- structure(keeps_sparse = TRUE, function(block, id, number) {
  worker_blocks[[id]] <- worker_blocks[[id]] %or% list()
  worker_blocks[[id]][[number]] <- gpu_eval(block)
  list(rows = NROW(block), like = list(describe_block(block)))
})

held_block <- function(id, number, type) {
  if (is.null(worker_blocks[[id]][[number]])) {
    stop_cuarray("device", "the worker no longer has it: was it restarted?")
  }
  block_of_type(worker_blocks[[id]][[number]], type)
}

drop_blocks <- function(ids, trim) {
  rm(list = intersect(as.character(ids), names(worker_blocks)), envir = worker_blocks)
  state$untrimmed <- isTRUE(state$untrimmed) || length(ids) > 0L
  if (trim && state$untrimmed && .Call(C_has_backend)) {
    state$untrimmed <- NULL
    gpu_trim()
  }
}
