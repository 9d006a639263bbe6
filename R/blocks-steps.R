# Operations on blocks are recorded as straight-line code for one block. A step is the `name` of a
# function that the package can see and its `arguments`. A symbol among those stands for an earlier
# step's value, or for the block's `.number`, its `.rows`, or the rows before it, `.first`. The
# first step always gives a block of the data.

new_step <- function(name, arguments) {
  `names<-`(list(list(name = name, arguments = arguments)), fresh_id())
}

# Objects may meet that were made in different processes.
fresh_id <- function() {
  state$ids <- (state$ids %or% 0) + 1
  sprintf("%d-%.0f-%.0f", Sys.getpid(), 1e3 * unclass(Sys.time()), state$ids)
}

# The steps, partition and leases for a call in which some arguments are blocks.
join_plans <- function(name, arguments) {
  blocked <- vapply(arguments, is_blocks, NA)
  partition <- common_partition(arguments[blocked])
  plans <- lapply(unname(arguments[blocked]), function(x) repartition_plan(x@plan, partition))
  collect <- function(part) {
    all <- unlist(lapply(plans, `[[`, part), recursive = FALSE)
    all[!duplicated(names(all))]
  }
  arguments[blocked] <- lapply(plans, function(plan) as.name(utils::tail(names(plan$steps), 1L)))
  list(
    steps = c(collect("steps"), new_step(name, arguments)), partition = partition,
    leases = collect("leases")
  )
}

# The blocks that result from calling a function on each block. It must treat rows independently.
map_blocks <- function(name, ...) {
  if (!any_blocks(list(...))) {
    return(get(name, topenv())(...))
  }
  arguments <- lapply(list(...), read_operand)
  prototypes <- arguments
  for (k in which(vapply(arguments, is_blocks, NA))) {
    named <- !is.null(arguments[[k]]@plan$row_names)
    prototypes[[k]] <- block_prototype(arguments[[k]], row_name = if (named) as.character(k))
  }
  result <- call_with(get(name, topenv()), prototypes)
  if (!is_operand(result) || NROW(result) != 2L) {
    stop_cuarray(
      "argument", "'", name, "' must give numbers for each row of a gpuBlocks: put the blocks first"
    )
  }
  # The prototype's row names say which argument's the result has.
  source <- if (is.matrix(result)) rownames(result) else names(result)
  plan <- join_plans(name, arguments)
  x <- new_blocks(
    plan$steps, plan$partition, describe_block(result),
    if (!is.null(source)) arguments[[as.integer(source[[1L]])]]@plan$row_names, plan$leases,
    other_attributes(result)
  )
  largest <- max(plan$partition$sizes, 0, na.rm = TRUE) * row_bytes(x)
  if (largest > 2 * (plan$partition$budget %or% Inf)) {
    x@plan$partition <- budget_partition(x, plan$partition$budget)
  }
  x
}

# Data that has a row for each of x's, as blocks that lie with x's. NULL stays NULL.
align_blocks <- function(values, x, name) {
  if (is.null(values) || is_blocks(values)) {
    return(values)
  }
  values <- sliced_blocks(values, name)
  partition <- common_partition(list(x, values))
  if (!is.null(partition$budget) && row_bytes(values) > row_bytes(x)) {
    partition <- budget_partition(values, partition$budget)
  }
  values@plan <- repartition_plan(values@plan, partition)
  values
}

# The same for a list in which at least one element is blocks.
align_all_blocks <- function(values) {
  Map(align_blocks, values, list(Find(is_blocks, values)), names(values))
}

dense_block <- function(x) if (is_sparse(x)) as_dense(x) else x

# Runs all steps but the last on one block, and tells `note_rows` its size. It gives a function for
# the last step, whose value is NULL if the block is empty.
begin_steps <- function(steps, values, note_rows) {
  values <- list2env(values, parent = emptyenv())
  last <- steps[[length(steps)]]
  for (k in seq_len(length(steps) - 1L)) {
    value <- run_step(steps[[k]], values)
    if (k == 1L) {
      note_rows(NROW(value))
      if (NROW(value) == 0L && last$name != "keep_block") {
        return(function() NULL)
      }
    }
    values[[names(steps)[[k]]]] <- value
  }
  function() run_step(last, values)
}

run_step <- function(step, values) {
  f <- get(step$name, topenv())
  # Some steps take a sparse block as it is. Blocks are cut so that a dense copy fits.
  as_it_is <- attr(f, "keeps_sparse") %or% function_table[[step$name]]$keeps_sparse
  prepare <- if (isTRUE(as_it_is)) identity else dense_block
  arguments <- lapply(step$arguments, function(argument) {
    if (is.name(argument)) prepare(values[[as.character(argument)]]) else argument
  })
  call_with(f, arguments)
}
