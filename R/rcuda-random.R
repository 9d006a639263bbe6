#' RCUDA's functions: random numbers
#'
#' Random draws for scripts written for RCUDA: see [cuarray-rcuda]. Each call starts from `seed`, so
#' two identical calls give identical numbers, and R's own generator is left alone. The methods are
#' those of [gpu_random], so the numbers are not RCUDA's.
#'
#' @param n The number of draws.
#' @param mean,sd The normal's parameters. For `rlognormgpu()` they are on the log scale.
#' @param lambda The Poisson mean.
#' @param k,theta The gamma distribution's shape and scale.
#' @param alpha,beta The beta distribution's shapes. For `rdirichletgpu()`, `alpha` is the vector of
#'   concentrations.
#' @param seed A whole number of size up to 2^53.
#' @return A `gpuBuffer` of doubles with `n` rows. It has one column, or for `rdirichletgpu()` one
#'   for each element of `alpha`. Invalid parameters give NaN or NA.
#' @examples
#' meangpu(rgammagpu(1000, k = 2, theta = 3, seed = 7))
#' rdirichletgpu(2, c(1, 2, 7))
#' @name cuarray-rcuda-random
NULL

# The seed's 64 bits, in the pieces that random_key() gives.
seed_key <- function(seed) {
  seed <- trunc(first_number(seed, "seed"))
  if (!isTRUE(abs(seed) <= 2^53)) {
    stop_cuarray("argument", "'seed' must be a whole number of size up to 2^53, not ", seed)
  }
  floor(seed / 65536^(3:0)) %% 65536
}

seeded_count <- function(n) as_dim(check_sizes(first_number(n, "n"), "n"))

# The other arguments are the distribution's named parameters.
seeded_draws <- function(distribution, n, seed, ...) {
  given <- list(...)
  parameters <- c(unlist(Map(first_number, given, names(given))), 0)
  count <- seeded_count(n)
  new_buffer(
    random_draws(distribution, count, parameters[[1L]], parameters[[2L]], seed_key(seed)),
    c(count, 1L)
  )
}

#' @rdname cuarray-rcuda-random
#' @export
runifgpu <- function(n, seed = 1) seeded_draws("runif", n, seed, min = 0, max = 1)

#' @rdname cuarray-rcuda-random
#' @export
rnormgpu <- function(n, mean = 0, sd = 1, seed = 1) {
  seeded_draws("rnorm", n, seed, mean = mean, sd = sd)
}

#' @rdname cuarray-rcuda-random
#' @export
rlognormgpu <- function(n, mean = 0, sd = 1, seed = 1) {
  seeded_draws("rlnorm", n, seed, mean = mean, sd = sd)
}

#' @rdname cuarray-rcuda-random
#' @export
rpoisgpu <- function(n, lambda = 1, seed = 1) seeded_draws("rpois", n, seed, lambda = lambda)

#' @rdname cuarray-rcuda-random
#' @export
rgammagpu <- function(n, k = 1, theta = 1, seed = 1) {
  seeded_draws("rgamma", n, seed, k = k, theta = theta)
}

#' @rdname cuarray-rcuda-random
#' @export
rbetagpu <- function(n, alpha = 1, beta = 1, seed = 1) {
  seeded_draws("rbeta", n, seed, alpha = alpha, beta = beta)
}

#' @rdname cuarray-rcuda-random
#' @export
rdirichletgpu <- function(n, alpha, seed = 1) {
  alpha <- draw_parameter(borrow_buffer(alpha), "alpha")
  draws <- draw_dirichlet(seeded_count(n), alpha, seed_key(seed))
  new_buffer(draws, dim(draws))
}
