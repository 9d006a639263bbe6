# A pass over distributed blocks, in the caller and in the workers.

# Workers report after this long, so that the caller can show progress and notice a lost worker.
round_seconds <- 0.5

run_on_workers <- function(pass, partition, numbers) {
  require_own_cluster(partition)
  report <- pass_reporter(length(numbers))
  shares <- split(numbers, factor(partition$owners[numbers], seq_along(partition$cluster)))
  runs <- rep(list(list(done = 0L)), length(shares))
  done <- integer(length(shares))
  id <- fresh_id()
  while (any(done < lengths(shares))) {
    requests <- Map(shares, done, f = function(share, so_far) {
      if (so_far == 0L) list(id, pass, share) else list(id)
    })
    busy <- which(done < lengths(shares))
    requests[-busy] <- list(NULL)
    runs[busy] <- ask_workers(partition$cluster, "work_on_pass", requests)[busy]
    done <- vapply(runs, `[[`, 0L, "done")
    report(sum(done))
  }
  raise_warnings(unlist(lapply(runs, `[[`, "warnings")))
  Reduce(function(total, run) merge_parts(total, upload_arrays(run$total), pass$rules), runs, NULL)
}

# Arrays arrive as plain data, which would be uploaded at each use.
upload_arrays <- function(x) map_arrays(x, as_gpu)

# Begins a pass if one is given. The total stays on the worker until its blocks are done.
work_on_pass <- function(id, pass = NULL, numbers = NULL) {
  job <- state$job
  if (!is.null(pass)) {
    job <- list(id = id, run = new_run(upload_arrays(pass), numbers))
  }
  if (!identical(job$id, id)) {
    stop_cuarray("device", "another pass began before this one had ended")
  }
  state$job <- NULL
  run <- job$run
  ends <- seconds_now() + round_seconds
  while (!is_finished(run)) {
    take_next_block(run)
    if (seconds_now() > ends && !is_finished(run)) {
      state$job <- job
      return(list(done = run$done))
    }
  }
  list(total = run_total(run), done = run$done, warnings = run$warnings)
}
