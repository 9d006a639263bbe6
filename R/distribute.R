#' Keep a tall matrix on the GPUs of a cluster
#'
#' `gpu_distribute()` gives each worker of a cluster a run of the blocks of a matrix, which it keeps
#' on its device. The result takes the same code as [gpu_blocks()]: see [cuarray-blocks], which also
#' gives the bytes that each operation sends.
#'
#' The workers on a host take its GPUs in turn, and share one if there are too few. A worker with no
#' GPU uses the CPU back end, and one that has already started its back end keeps it. Each needs
#' this version of cuarray. `gpu_info(cluster)` shows who has what.
#'
#' Two workers sharing one GPU have been tested. Several GPUs and several hosts have not been
#' measured or tested.
#'
#' @section Memory and failures:
#' The workers free their blocks when R collects the result and all that was made from it. If the
#' cluster may be at work at that moment, they do so at cuarray's next call to it.
#'
#' If a worker dies or a block cannot be read, the error names it. After an error or an interrupt
#' the workers finish their current block, and the cluster can be used again. Only an interrupt in
#' the middle of a message to or from a worker disconnects that worker.
#'
#' The cluster must have no other calls pending, such as unresolved futures. The result works only
#' in the process that made it, and until the cluster is stopped.
#'
#' @param x What [gpu_blocks()] takes or gives. Rows of an object are read here and sent, a block at
#'   a time.
#' @param cluster A cluster, as from [parallel::makeCluster()], `parallelly::makeClusterPSOCK()` or
#'   `mirai::make_cluster()`.
#' @param rows The rows in a block. By default they follow from the workers' memory.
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
  enlisted <- enlist_workers(if (!missing(cluster)) cluster)
  cluster <- enlisted$cluster
  workers <- enlisted$table
  if (missing(x)) {
    x <- read_blocks(read, count, NULL)
  } else if (!is_blocks(x)) {
    x <- sliced_blocks(x, "x")
    x@plan$cut$budget <- largest_block_bytes
  }
  if (is_distributed(x@plan$cut)) {
    stop_cuarray("argument", "'x' is already distributed")
  }
  if (is.null(rows) && !is.null(x@plan$cut$budget)) {
    budget <- min(
      (workers$memory_limit - workers$bytes_live) / blocks_in_memory, largest_block_bytes
    )
    each <- ceiling(block_rows(x) * row_bytes(x) / budget / length(cluster))
    rows <- max(ceiling(block_rows(x) / max(each, 1) / length(cluster)), 1)
  }
  sizes <- gpu_blocks(x, rows)@plan$cut$sizes
  owners <- floor((seq_along(sizes) - 1) * length(cluster) / length(sizes)) + 1
  x@plan <- placed_plan(
    x@plan, new_cut(sizes, cluster = cluster, owners = owners, home = process_mark())
  )
  x
}

# A copy of the environment in another process, or read from a file, is not identical to it.
process_mark <- function() {
  state$token <- state$token %or% new.env(parent = emptyenv())
  list(state$token, Sys.getpid())
}

require_own_cluster <- function(cut) {
  if (!identical(cut$home, process_mark())) {
    stop_cuarray(
      "device", "distributed blocks work only in the process that made them, not in a forked ",
      "child or a worker, nor after saving"
    )
  }
}

# A plan on another cut. If that is distributed, the workers are given the data that they lack.
placed_plan <- function(plan, cut) {
  plan$cut <- cut
  if (!is_distributed(cut)) {
    return(plan)
  }
  require_own_cluster(cut)
  names <- vapply(plan$steps, `[[`, "", "name")
  for (k in which(names %in% c("slice_block", "read_block"))) {
    lease <- new_lease(cut)
    if (names[[k]] == "slice_block") {
      like <- plan$steps[[k]]$arguments[[4L]]
      send_blocks(plan$steps[[k]]$arguments[[1L]], like, cut, lease$id)
    } else {
      like <- read_on_workers(plan$steps[k], cut, lease$id)
      plan$like <- plan$like %or% like
    }
    plan$steps[[k]] <- new_step("held_block", list(lease$id, quote(.number), like$type))[[1L]]
    plan$leases[[lease$id]] <- lease
  }
  plan
}

# Each round sends a block to every worker that lacks any.
send_blocks <- function(x, like, cut, id) {
  report <- pass_reporter(length(cut$sizes))
  firsts <- cumsum(cut$sizes) - cut$sizes
  turns <- seq_along(cut$owners) - base::match(cut$owners, cut$owners)
  for (turn in unique(turns)) {
    requests <- vector("list", length(cut$cluster))
    for (number in which(turns == turn)) {
      block <- naming_block(number, rows_of(x, firsts[[number]], cut$sizes[[number]]))
      requests[[cut$owners[[number]]]] <- list(without_names(block), like, id, number)
    }
    ask_workers(cut$cluster, "receive_block", requests)
    report(sum(turns <= turn))
  }
}

without_names <- function(x) {
  if (is.null(dim(x))) `names<-`(x, NULL) else `dimnames<-`(x, if (!is.atomic(x)) list(NULL, NULL))
}

# Notes the blocks' sizes in the cut, and gives what they are like.
read_on_workers <- function(reading, cut, id) {
  keeping <- new_step("keep_block", list(as.name(names(reading)), id, quote(.number)))
  found <- run_on_workers(new_pass(c(reading, keeping), cut, "c"), cut, seq_along(cut$sizes))
  like <- found$like[[1L]]
  for (number in seq_along(found$like)) {
    like$type <- naming_block(number, {
      require_like(found$like[[number]], like)
      common_block_type(found$like[[number]]$type, like$type)
    })
  }
  cut$sizes <- as.double(found$rows)
  like
}

# The blocks that this process holds as a worker: for each lease, a list by number.
held <- new.env(parent = emptyenv())

receive_block <- function(block, like, id, number) {
  naming_block(number, keep_block(rows_on_device(block, 0, NROW(block), like), id, number))
  NULL
}

keep_block <- structure(keeps_sparse = TRUE, function(block, id, number) {
  held[[id]] <- held[[id]] %or% list()
  held[[id]][[number]] <- gpu_eval(block)
  list(rows = NROW(block), like = list(describe_block(block)))
})

held_block <- function(id, number, type) {
  if (is.null(held[[id]][[number]])) {
    stop_cuarray("device", "the worker no longer has it: was it restarted?")
  }
  block_of_type(held[[id]][[number]], type)
}

drop_blocks <- function(ids, trim) {
  rm(list = intersect(as.character(ids), names(held)), envir = held)
  state$untrimmed <- isTRUE(state$untrimmed) || length(ids) > 0L
  if (trim && state$untrimmed && .Call(C_has_backend)) {
    state$untrimmed <- NULL
    gpu_trim()
  }
}
