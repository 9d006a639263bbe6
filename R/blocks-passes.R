# A pass runs steps on each block. The last step gives a list of small parts, and `rules` name the
# functions that merge each part with the same part of the blocks before.

new_pass <- function(steps, partition, rules) {
  list(
    steps = steps, rules = rules, sizes = partition$sizes,
    firsts = cumsum(partition$sizes) - partition$sizes
  )
}

# Merges `part(...)` over the blocks that some of the arguments are, or over those `numbers`. Any
# other data is a single block.
fold_blocks <- function(part, rules, ..., numbers = NULL) {
  if (!any_blocks(list(...))) {
    return(topenv()[[part]](...))
  }
  plan <- join_plans(part, list(...))
  run <- if (is_distributed(plan$partition)) run_on_workers else run_locally
  total <- run(
    new_pass(plan$steps, plan$partition, rules), plan$partition,
    numbers %or% seq_along(plan$partition$sizes)
  )
  empty <- function(x) if (is_blocks(x)) block_prototype(x, 0L) else x
  total %or% call_with(get(part, topenv()), lapply(list(...), empty))
}

run_locally <- function(pass, partition, numbers) {
  report <- pass_reporter(length(numbers))
  partition$in_pass <- TRUE
  on.exit(partition$in_pass <- FALSE)
  run <- new_run(pass, numbers)
  while (!is_finished(run)) {
    withRestarts(
      take_next_block(run, function(number, rows) partition$sizes[[number]] <- rows),
      begin_pass_again = function() run <<- new_run(pass, numbers)
    )
    report(run$done)
  }
  raise_warnings(run$warnings)
  run_total(run)
}

# A run also has the `latest` block's parts, the `total` of those before, and distinct `warnings`.
new_run <- function(pass, numbers) {
  list2env(list(pass = pass, numbers = numbers, done = 0L), parent = emptyenv())
}

is_finished <- function(run) run$done == length(run$numbers)

run_total <- function(run) {
  run$total <- merge_parts(run$total, run$latest, run$pass$rules)
  run$latest <- NULL
  run$total
}

# Merging may wait for the device, so it comes after the next block has been read and uploaded.
take_next_block <- function(run, note_rows = function(number, rows) NULL) {
  pass <- run$pass
  number <- run$numbers[[run$done + 1L]]
  place <- list(.number = number, .first = pass$firsts[[number]], .rows = pass$sizes[[number]])
  withCallingHandlers(
    with_block_errors(number, {
      last_step <- begin_steps(pass$steps, place, function(rows) note_rows(number, rows))
      run_total(run)
      parts <- last_step()
      run$latest <- if (!is.null(parts)) lapply(parts, eval_async)
    }),
    warning = function(warning) {
      run$warnings <- union(run$warnings, conditionMessage(warning))
      tryInvokeRestart("muffleWarning")
    }
  )
  run$done <- run$done + 1L
}

raise_warnings <- function(messages) {
  for (message in unique(messages)) {
    warning(message, call. = FALSE)
  }
}

merge_parts <- function(total, parts, rules) {
  if (is.null(total) || is.null(parts)) {
    return(total %or% parts)
  }
  Map(total, parts, rep_len(rules, length(total)), f = function(a, b, rule) {
    eval_async(if (is.null(a) || is.null(b)) a %or% b else get(rule, topenv())(a, b))
  })
}

# Starts an array's computation, so that it lets go of its block. The host does not wait.
eval_async <- function(x) {
  if (.Call(C_is_resident, x)) {
    .Call(C_start_computing, x)
  }
  x
}

# Gives a function of the number of blocks done. A fit's short passes count as one long one.
pass_reporter <- function(count) {
  setting <- getOption("cuarray.progress", interactive())
  seconds <- if (is.numeric(setting)) {
    check_sizes(setting * 1e3, "cuarray.progress", 1L) / 1e3
  } else {
    if (check_flag(setting, "cuarray.progress")) 2 else Inf
  }
  if (seconds_now() > (state$last_block %or% -Inf) + 0.5) {
    state$last_report <- seconds_now()
  }
  function(done) {
    state$last_block <- seconds_now()
    if (state$last_block - state$last_report >= seconds) {
      state$last_report <- state$last_block
      message(sprintf("cuarray: %d of %d blocks done in this pass", done, count))
    }
  }
}

seconds_now <- function() proc.time()[["elapsed"]]
