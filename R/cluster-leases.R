# Workers keep a set of blocks for as long as its lease lives in the caller.

new_lease <- function(partition) {
  lease <- list2env(
    list(id = fresh_id(), cluster = partition$cluster, home = partition$home), parent = emptyenv()
  )
  reg.finalizer(lease, end_lease)
  lease
}

end_lease <- function(lease) {
  if (identical(lease$home, process_mark()) && all(vapply(lease$cluster, is_connected, NA))) {
    ended_leases[[lease$id]] <- `attr<-`(lease$cluster, "worker_ids", NULL)
    if (is_requested_collection()) {
      try(ask_everyone(lease$cluster, "list"), silent = TRUE)
    }
  }
}

# The cluster of each lease that has ended, until its workers are told.
ended_leases <- new.env(parent = emptyenv())

take_released <- function(cluster) {
  attr(cluster, "worker_ids") <- NULL
  ids <- Filter(function(id) identical(ended_leases[[id]], cluster), names(ended_leases))
  rm(list = ids, envir = ended_leases)
  ids
}
