#' Choose the GPU
#'
#' An R process uses one GPU, by default the first. To choose another, call this before making any
#' array or calling [gpu_info()]: after that the choice cannot change. [gpu_distribute()] calls it
#' for the workers of a cluster. Only machines with one GPU have been tested.
#'
#' @param device The GPU's number among those that CUDA shows, counting from 1, which is its row in
#'   `gpu_info()$devices`. The CPU back end has the one device 1.
#' @return `device` as an integer, invisibly.
#' @examples
#' gpu_set_device(1)
#' gpu_info()$device
#' @export
gpu_set_device <- function(device) {
  require_count(device, "device")
  if (!.Call(C_has_backend)) {
    if (device > max(usable_gpus(), 1L)) {
      stop_cuarray(
        "device", "there is no device ", device, ": cuarray can use ", usable_gpus(),
        " of this host's GPUs"
      )
    }
    start_backend(device - 1L)
  }
  current <- .Call(C_describe_backend)$device
  if (device != current) {
    stop_cuarray(
      "device", "cannot change to device ", device, ": the back end has started on device ",
      current, ", so call gpu_set_device() first in a new R process"
    )
  }
  invisible(current)
}

usable_gpus <- function() if (Sys.getenv("CUARRAY_BACKEND") == "cpu") 0L else .Call(C_count_gpus)

# Starts each worker's back end, and gives the `cluster` with their IDs and a `table` of them.
start_workers <- function(cluster) {
  if (!inherits(cluster, "cluster") || length(cluster) == 0L) {
    stop_cuarray(
      "argument", "'cluster' must be a cluster of the parallel package, not ",
      describe_value(cluster)
    )
  }
  found <- ask_everyone(cluster, "identify_worker")
  worker_ids <- vapply(found, `[[`, "", "worker_id")
  if (anyDuplicated(worker_ids) > 0L) {
    stop_cuarray(
      "device", "a worker has stopped: ", length(unique(worker_ids)), " of ", length(cluster),
      " answered"
    )
  }
  # Each call must number the workers alike.
  ranking <- if (has_fixed_nodes(cluster)) {
    seq_along(cluster)
  } else {
    order(worker_ids, method = "radix")
  }
  found <- found[ranking]
  attr(cluster, "worker_ids") <- worker_ids[ranking]
  hosts <- vapply(found, `[[`, "", "host")
  versions <- vapply(found, `[[`, "", "version")
  for (k in which(versions != own_version())) {
    stop_cuarray(
      "device", describe_worker(cluster, k), " has cuarray ", versions[[k]], ", not ", own_version()
    )
  }
  places <- lapply(seq_along(hosts), function(k) {
    list(sum(hosts[seq_len(k)] == hosts[[k]]), sum(hosts == hosts[[k]]))
  })
  rows <- lapply(ask_workers(cluster, "take_device", places), as.data.frame)
  list(
    cluster = cluster,
    table = cbind(worker = seq_along(hosts), host = hosts, call_with(rbind, rows))
  )
}

own_version <- function() unname(getNamespaceVersion(topenv()))

identify_worker <- function() {
  list(host = Sys.info()[["nodename"]], version = own_version(), worker_id = own_worker_id())
}

# The worker is number `rank` of the `count` on its host, which share its GPUs and cores.
take_device <- function(rank, count) {
  if (!.Call(C_has_backend)) {
    start_backend((rank - 1L) %% max(usable_gpus(), 1L), count)
  }
  info <- gpu_info()
  list(
    pid = Sys.getpid(), backend = info$backend, device = info$device,
    name = info$devices$name[[info$device]], threads = info$threads,
    memory_limit = info$memory_limit, bytes_live = gpu_stats()$bytes_live
  )
}
