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

# The steps, cut and leases for a call in which some arguments are blocks.
joined_plan <- function(name, arguments) {
  blocked <- vapply(arguments, is_blocks, NA)
  cut <- common_cut(arguments[blocked])
  plans <- lapply(unname(arguments[blocked]), function(x) placed_plan(x@plan, cut))
  gathered <- function(part) {
    all <- unlist(lapply(plans, `[[`, part), recursive = FALSE)
    all[!duplicated(names(all))]
  }
  arguments[blocked] <- lapply(plans, function(plan) as.name(utils::tail(names(plan$steps), 1L)))
  list(
    steps = c(gathered("steps"), new_step(name, arguments)), cut = cut, leases = gathered("leases")
  )
}

# The blocks that result from calling a function on each block. It must treat rows independently.
recorded <- function(name, ...) {
  arguments <- lapply(list(...), read_operand)
  specimens <- arguments
  for (k in which(vapply(arguments, is_blocks, NA))) {
    named <- !is.null(arguments[[k]]@plan$row_names)
    specimens[[k]] <- block_specimen(arguments[[k]], row_name = if (named) as.character(k))
  }
  result <- call_with(get(name, topenv()), specimens)
  if (!is_operand(result) || NROW(result) != 2L) {
    stop_cuarray("argument", "'", name, "' must give numbers for each row of a gpuBlocks")
  }
  # The specimen's row names say which argument's the result has.
  source <- if (is.matrix(result)) rownames(result) else names(result)
  plan <- joined_plan(name, arguments)
  x <- new_blocks(
    plan$steps, plan$cut, describe_block(result),
    if (!is.null(source)) arguments[[as.integer(source[[1L]])]]@plan$row_names, plan$leases,
    other_attributes(result)
  )
  if (max(plan$cut$sizes, 0, na.rm = TRUE) * row_bytes(x) > 2 * (plan$cut$budget %or% Inf)) {
    x@plan$cut <- fitted_cut(x, plan$cut$budget)
  }
  x
}

# Data that has a row for each of x's, as blocks that lie with x's. NULL stays NULL.
alongside <- function(values, x, name) {
  if (is.null(values) || is_blocks(values)) {
    return(values)
  }
  values <- sliced_blocks(values, name)
  cut <- common_cut(list(x, values))
  if (!is.null(cut$budget) && row_bytes(values) > row_bytes(x)) {
    cut <- fitted_cut(values, cut$budget)
  }
  values@plan <- placed_plan(values@plan, cut)
  values
}

# The same for a list in which at least one element is blocks.
all_alongside <- function(values) {
  Map(alongside, values, list(Find(is_blocks, values)), names(values))
}

dense_block <- function(x) if (is_sparse(x)) densified(x) else x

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
