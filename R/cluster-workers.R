# Calls to the workers of a cluster, and what answers them there.
#
# clusterApply() could neither say which worker failed, nor leave the cluster usable after an
# interrupt. So this uses the two functions beneath it, which every kind of cluster supports.

send_call <- function(...) utils::getFromNamespace("sendCall", "parallel")(...)

receive_result <- function(node) utils::getFromNamespace("recvResult", "parallel")(node)

# What is sent. It refers to nothing of ours until the worker has loaded the package.
entry_body <- quote(loadNamespace("cuarray")$serve_request(...))

worker_entry <- function() {
  as.function(c(formals(function(...) NULL), entry_body), envir = baseenv())
}

describe_worker <- function(cluster, k) {
  host <- cluster[[k]][["host"]]
  paste0("worker ", k, if (is.character(host)) paste0(" (", host[[1L]], ")"))
}

# R gives the number of a closed connection to the next one, which must not get our messages.
is_connected <- function(node) {
  own <- node[["con"]]
  !inherits(own, "connection") ||
    (own %in%
      getAllConnections() &&
      identical(attr(getConnection(own), "conn_id"), attr(own, "conn_id")))
}

# Calls the function `name` on each worker that has a list of arguments, and gives their values.
#
# A node of mirai's is no fixed process: messages go to the processes in turn. So each request
# carries its worker's ID, from the cluster's attribute, and is sent again if another got it. Every
# node is sent something each time, which keeps the turns as they were last seen.
ask_workers <- function(cluster, name, arguments) {
  worker_ids <- attr(cluster, "worker_ids")
  values <- vector("list", length(cluster))
  for (attempt in seq_len(most_attempts)) {
    known <- setequal(state$turns, worker_ids)
    workers <- if (known) base::match(state$turns, worker_ids) else seq_along(cluster)
    replies <- exchange_messages(
      cluster, lapply(workers, function(k) list(worker_ids[[k]], name, arguments[[k]]))
    )
    turns <- vapply(replies, function(reply) reply$worker_id %or% "", "")
    for (k in which(!worker_ids %in% turns)) {
      stop_lost(cluster, k, "it did not answer")
    }
    state$turns <- if (!has_fixed_nodes(cluster)) turns
    for (node in which(turns == worker_ids[workers])) {
      values[workers[[node]]] <- list(reply_value(replies[[node]], cluster, workers[[node]]))
      arguments[workers[[node]]] <- list(NULL)
    }
    if (all(vapply(arguments, is.null, NA))) {
      return(values)
    }
  }
  stop_cuarray("device", "the cluster does not deliver messages to its workers in a steady order")
}

most_attempts <- 50L

has_fixed_nodes <- function(cluster) !inherits(cluster, "miraiCluster")

# The same call on every node, whichever process that is.
ask_everyone <- function(cluster, name) {
  replies <- exchange_messages(cluster, rep(list(list(NULL, name, list())), length(cluster)))
  Map(reply_value, replies, list(cluster), seq_along(cluster))
}

reply_value <- function(reply, cluster, k) {
  if (!is.null(reply$kind)) {
    stop_cuarray(reply$kind, describe_worker(cluster, k), ": ", reply$message)
  }
  reply$value
}

# Sends each node its request, and then reads their replies.
exchange_messages <- function(cluster, requests) {
  tag <- fresh_id()
  waiting <- integer()
  on.exit(lapply(unclass(cluster)[waiting], discard_replies))
  released <- take_released(cluster)
  for (k in seq_along(cluster)) {
    utils::process.events()
    suspendInterrupts({
      with_worker_errors(
        cluster, k, send_whole(cluster[[k]], c(list(tag, released), requests[[k]]))
      )
      waiting <- c(waiting, k)
    })
  }
  lapply(seq_along(cluster), function(k) {
    reply <- withCallingHandlers(
      with_worker_errors(cluster, k, reply_tagged(cluster[[k]], tag)),
      error = function(error) waiting <<- setdiff(waiting, k)
    )
    waiting <<- setdiff(waiting, k)
    reply
  })
}

stop_lost <- function(cluster, k, why) {
  stop_cuarray("device", describe_worker(cluster, k), " has stopped or cannot be reached: ", why)
}

with_worker_errors <- function(cluster, k, code) {
  if (!is_connected(cluster[[k]])) {
    stop_lost(cluster, k, "its connection is closed")
  }
  tryCatch(code, error = function(error) stop_lost(cluster, k, conditionMessage(error)))
}

disconnect <- function(node) {
  if (inherits(node[["con"]], "connection") && is_connected(node)) {
    close(node[["con"]])
  }
}

# R lets a write to a socket be interrupted even when interrupts are suspended, and a worker that
# has half a message would wait for ever for the rest.
send_whole <- function(node, request) {
  withCallingHandlers(send_call(node, worker_entry(), request), interrupt = function(interrupt) {
    disconnect(node)
  })
}

# Replies with other tags are left over from calls that were interrupted.
reply_tagged <- function(node, tag) {
  repeat {
    reply <- receive_result(node)
    if (inherits(reply, c("try-error", "miraiError", "errorValue"))) {
      return(list(
        kind = "device", message = paste("cannot run cuarray:", toString(unclass(reply)))
      ))
    }
    if (is.list(reply) && identical(reply[["tag"]], tag)) {
      return(reply)
    }
  }
}

# An unread reply would be taken for the answer to the user's next call. A worker that was itself
# interrupted sends none, so it is asked something new, and read up to that answer.
discard_replies <- function(node) {
  tag <- fresh_id()
  if (is_connected(node)) {
    tryCatch(
      {
        send_whole(node, list(tag, NULL, NULL, "list", NULL))
        reply_tagged(node, tag)
      },
      error = function(error) disconnect(node)
    )
  }
}

# Containers may share a host's name and a process's number.
own_worker_id <- function() {
  state$worker_id <- state$worker_id %or% fresh_id()
  paste(Sys.getpid(), state$worker_id)
}

serve_request <- function(tag, released, worker_id, name, arguments) {
  wanted <- !is.null(arguments) && identical(worker_id %or% own_worker_id(), own_worker_id())
  outcome <- tryCatch(
    {
      drop_blocks(released, trim = wanted && is.null(worker_id))
      list(value = if (wanted) call_with(get(name, topenv()), arguments))
    },
    error = function(error) list(kind = error_kind(error), message = conditionMessage(error)),
    interrupt = function(interrupt) list(kind = "device", message = "it was interrupted")
  )
  c(list(tag = tag, worker_id = own_worker_id()), outcome)
}
