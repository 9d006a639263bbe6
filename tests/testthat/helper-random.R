# Seeds are fixed, so a test passes or fails for good. A right sampler fails one check in 1e5.
smallest_p_value <- 1e-5

# A GPU can afford samples that show smaller faults.
sample_size <- function() if (on_cuda()) 5e5 else 4e4

expect_counts <- function(observed, chances, label = "counts") {
  expected <- sum(observed) * chances / sum(chances)
  statistic <- sum((observed - expected)^2 / expected)
  p_value <- pchisq(statistic, length(expected) - 1L, lower.tail = FALSE)
  testthat::expect_gt(p_value, smallest_p_value, label = paste("the p-value of", label))
}

# Compares draws with base R's distribution `distribution`, in bins that narrow towards both tails.
expect_draws_from <- function(draws, distribution, ...) {
  draws <- as.vector(as_host(draws))
  tails <- 20 / length(draws) * c(1, 4, 16)
  cuts <- suppressWarnings(get(paste0("q", distribution))(c(tails, 1:49 / 50, 1 - tails), ...))
  # Rounding to 0 or 1 cannot move a draw across these.
  cuts <- sort(unique(cuts[cuts == 0 & distribution %in% c("pois", "binom") | abs(cuts) > 1e-300]))
  cuts <- if (distribution == "beta") cuts[cuts < 1 - 1e-12] else cuts
  below <- get(paste0("p", distribution))(cuts, ...)
  kept <- below < 1 - 5 / length(draws) & diff(c(0, below)) > 5 / length(draws)
  testthat::expect_true(any(kept) && !anyNA(draws))
  bins <- findInterval(draws, cuts[kept], left.open = TRUE) + 1L
  expect_counts(
    tabulate(bins, sum(kept) + 1L), diff(c(0, below[kept], 1)),
    paste(distribution, toString(c(...)))
  )
}

# Two sets of uniforms, which must fill the square evenly.
expect_independent <- function(u, v) {
  cells <- floor(as_host(u) * 16) * 16 + floor(as_host(v) * 16) + 1
  expect_counts(tabulate(cells, 256L), rep(1, 256L), "independence")
}
