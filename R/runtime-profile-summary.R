# What a profile's events add up to.

# The share of time that each event counts toward. A collection is R's own work.
event_shares <- c(
  kernel = "device", upload = "transfers", download = "transfers", labels = "transfers",
  compile = "compiling", collection = "host", host = "host"
)

# Each event's seconds, less those of the events within it. A download may compute its values.
own_seconds <- function(events) {
  seconds <- events$time
  open <- integer()
  # An event is logged when it ends. Those of the host already leave out what is within them.
  for (k in which(events$event != "host")) {
    within <- open[events$start[open] >= events$start[[k]]]
    seconds[[k]] <- seconds[[k]] - sum(events$time[within])
    open <- c(utils::tail(setdiff(open, within), 64L), k)
  }
  base::pmax(seconds, 0)
}

#' @param object,x A profile.
#' @param n The most functions to list.
#' @param ... Passed to [plot()], and otherwise ignored.
#' @rdname gpu_profile
#' @export
summary.gpu_profile <- function(object, n = 5L, ...) {
  shares <- factor(event_shares[object$event], unique(event_shares))
  seconds <- vapply(split(own_seconds(object), shares), sum, 0)
  seconds[["host"]] <- max(attr(object, "elapsed") - sum(seconds[-4L]), seconds[["host"]])
  left <- as.data.frame(object)[object$event == "host", ]
  places <- split(left, paste(left$fun, left$reason))
  host <- data.frame(
    fun = vapply(places, function(rows) rows$fun[[1L]], ""),
    reason = vapply(places, function(rows) rows$reason[[1L]], ""),
    seconds = vapply(places, function(rows) sum(rows$time), 0), row.names = NULL
  )
  host <- utils::head(host[order(-host$seconds), ], n)
  structure(
    list(seconds = seconds, host = `row.names<-`(host, NULL)), class = "summary.gpu_profile"
  )
}

#' @export
print.summary.gpu_profile <- function(x, ...) {
  writeLines(sprintf(
    "%-10s %8.3f s %4.0f%%", names(x$seconds), x$seconds,
    100 * x$seconds / max(sum(x$seconds), 1e-9)
  ))
  if (nrow(x$host) > 0L) {
    writeLines("\nMost of the work that stayed on the host:")
    writeLines(sprintf("%8.3f s  %s  %s", x$host$seconds, format(x$host$fun), x$host$reason))
  }
  invisible(x)
}

#' @rdname gpu_profile
#' @export
plot.gpu_profile <- function(x, ...) {
  lanes <- rev(unique(event_shares))
  lane <- base::match(event_shares[x$event], lanes)
  graphics::plot(
    c(0, max(attr(x, "elapsed"), x$start + x$time)), c(0.5, length(lanes) + 0.5), type = "n",
    xlab = "Seconds", ylab = "", yaxt = "n", ...
  )
  graphics::axis(2L, seq_along(lanes), lanes, tick = FALSE)
  if (nrow(x) > 0L) {
    graphics::rect(
      x$start, lane - 0.3, x$start + x$time, lane + 0.3, col = lane + 1L, border = lane + 1L
    )
  }
  invisible(x)
}
