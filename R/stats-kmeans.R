kmeans_algorithms <- c("Hartigan-Wong", "Lloyd", "Forgy", "MacQueen")

array_kmeans <- function(
  x,
  centers,
  iter.max = 10L,
  nstart = 1L,
  algorithm = c("Hartigan-Wong", "Lloyd", "Forgy", "MacQueen"),
  trace = FALSE
) {
  algorithm <- with_error_class("argument", match.arg(algorithm, kmeans_algorithms))
  if (missing(centers)) {
    stop_cuarray("argument", "'centers' must be a number or a matrix")
  }
  if (!algorithm %in% c("Lloyd", "Forgy") || !is_real_operand(x)) {
    return(checked_on_host("kmeans", x, centers, iter.max, nstart, algorithm, trace))
  }
  x <- cast(x, "double", shape_attributes(as_column_matrix(x)))
  require_finite(x, "x")
  best <- best_clustering(
    reshaped(x, list(dim = dim(x))), iter.max, lloyd,
    starting_centres(x, centers, check_sizes(nstart, "nstart", 1L))
  )
  best$cluster <- reshaped(best$cluster, list(names = bare_labels(rownames(x))))
  kmeans_result(x, best, colMeans(x))
}

best_clustering <- function(x, iter.max, method, starts) {
  if (!is.numeric(iter.max) || !isTRUE(iter.max >= 1)) {
    stop_cuarray("argument", "'iter.max' must be positive, not ", describe_value(iter.max))
  }
  best <- NULL
  for (start in starts) {
    fit <- method(x, start, as.integer(iter.max))
    if (is.null(best) || fit$total < best$total * (1 - kmeans_tie)) {
      best <- fit
    }
  }
  best
}

# Starts that reach one clustering in different orders differ by rounding. The first one wins.
kmeans_tie <- 1e-14

# A list of matrices. They take the draws that base R takes, so that set.seed() gives its clusters.
starting_centres <- function(x, centers, nstart, distinct_rows = unique) {
  if (length(centers) != 1L || is.data.frame(centers)) {
    return(list(given_centres(x, centers)))
  }
  count <- check_sizes(centers, "centers", 1L)
  if (count < 1) {
    stop_cuarray("argument", "number of cluster centres must lie between 1 and nrow(x)")
  }
  draw <- function(rows) {
    picks <- with_error_class("argument", sample.int(nrow(rows), count))
    rows[picks, , drop = FALSE]
  }
  if (nstart < 2) {
    centres <- draw(x)
    if (!any(duplicated(centres))) {
      return(list(centres))
    }
  }
  distinct <- distinct_rows(x)
  if (nrow(distinct) < count) {
    stop_cuarray("argument", "more cluster centers than distinct data points.")
  }
  replicate(max(nstart, 1), draw(distinct), simplify = FALSE)
}

given_centres <- function(x, centers) {
  centers <- finite_points(centers, "centers")
  if (ncol(centers) != ncol(x)) {
    stop_cuarray(
      "shape", "must have same number of columns in 'x' and 'centers': ", ncol(x), " and ",
      ncol(centers)
    )
  }
  if (nrow(centers) < 1L || nrow(centers) > nrow(x)) {
    stop_cuarray("argument", "number of cluster centres must lie between 1 and nrow(x)")
  }
  if (any(duplicated(centers))) {
    stop_cuarray("argument", "initial centers are not distinct")
  }
  centers
}

# The sums of x's rows in each cluster, with zeros for one that is empty.
cluster_sums <- function(x, cluster, size) {
  groups <- group_rows(cluster)
  sums <- .Call(C_sum_groups, x, groups$listed, groups$opens, FALSE)
  if (length(sums) < length(size) * NCOL(x)) {
    sums <- `[<-`(gpu_array(0, length(size) * NCOL(x)), size > 0L, value = sums)
  }
  reshaped(sums, list(dim = c(length(size), NCOL(x))))
}

nearest_centres <- function(x, centres) {
  .Call(C_neighbours, centres, nrow(centres), x, nrow(x), 1, FALSE, NULL)$index
}

within_squares <- function(x, centres, cluster, size) {
  reshaped(cluster_sums(rowSums((x - centres[cluster, , drop = FALSE])^2), cluster, size))
}

lloyd <- function(x, centres, most_steps) {
  count <- nrow(centres)
  cluster <- 0L
  step <- 1L
  while (step <= most_steps) {
    nearest <- nearest_centres(x, centres)
    if (all(nearest == cluster)) {
      break
    }
    cluster <- nearest
    size <- tabulate(cluster, count)
    centres <- cluster_sums(x, cluster, size) / size
    if (count == 1L) {
      break
    }
    step <- step + 1L
  }
  lloyd_result(cluster, centres, within_squares(x, centres, cluster, size), size, step, most_steps)
}

lloyd_result <- function(cluster, centres, within, size, step, most_steps) {
  if (any(size == 0L)) {
    warning("empty cluster: try a better set of initial centers", call. = FALSE)
  }
  if (step > most_steps) {
    warning(
      "did not converge in ", most_steps, ngettext(most_steps, " iteration", " iterations"),
      call. = FALSE
    )
  }
  list(
    cluster = cluster, centres = centres, within = within, total = sum(within), size = size,
    steps = step, fault = if (step > most_steps) 2L
  )
}

kmeans_result <- function(x, fit, means) {
  overall <- sum(centred_squares(x, "columns", means))
  labels <- list(seq_len(nrow(fit$centres)), colnames(x))
  structure(
    list(
      cluster = fit$cluster,
      centers = reshaped(fit$centres, list(dim = dim(fit$centres), dimnames = labels)),
      totss = overall, withinss = fit$within, tot.withinss = fit$total,
      betweenss = overall - fit$total, size = fit$size, iter = fit$steps, ifault = fit$fault
    ),
    class = "kmeans"
  )
}
