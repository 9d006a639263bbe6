#' @importFrom stats gaussian glm.control
NULL

# A family's own R code runs on arrays once it sees cuarray's methods. So any family works, as the
# running version of R defines it. Only the compiled routines that it calls need stand-ins.

# The logit link is flat beyond this, as base R's is.
logit_limit <- 30

family_routines <- list(
  logit_link = function(mu) {
    if (any(mu < 0 | mu > 1, na.rm = TRUE)) {
      stop_cuarray("argument", "a mean is out of range (0, 1)")
    }
    log(mu / (1 - mu))
  },
  logit_linkinv = function(eta) {
    least <- .Machine$double.eps
    odds <- where(abs(eta) > logit_limit, where(eta < 0, least, 1 / least), exp(eta))
    odds / (1 + odds)
  },
  logit_mu_eta = function(eta) {
    odds <- exp(eta)
    where(abs(eta) > logit_limit, .Machine$double.eps, odds / ((1 + odds) * (1 + odds)))
  },
  binomial_dev_resids = function(y, mu, weights) {
    part <- function(observed, expected) {
      where(observed == 0, 0, observed * log(observed / expected))
    }
    2 * weights * (part(y, mu) + part(1 - y, 1 - mu))
  }
)

# An environment in which a family's `code` finds device functions in place of R's own.
family_scope <- function(code, parent) {
  is_r_own <- function(name) identical(get0(name, parent), home_function(name))
  masked <- Filter(is_r_own, intersect(all.names(code), rows_with("is_mask")))
  standard <- function(name, device_form) {
    function(x, ...) if (...length() == 0L && is_array(x)) device_form(x) else get(name)(x, ...)
  }
  stand_ins <- list(
    .Call = function(routine, ...) {
      own <- if (is.list(routine)) family_routines[[routine$name]]
      if (is.null(own)) on_host(".Call", routine, ...) else own(...)
    },
    rep.int = function(x, times) rep(as_gpu(x), times),
    dcauchy = standard("dcauchy", function(x) 1 / (pi * (1 + x * x))),
    pcauchy = standard("pcauchy", function(x) atan2(1, -x) / pi),
    qcauchy = standard("qcauchy", function(x) -cospi(x) / sinpi(x))
  )
  list2env(c(mget(masked, topenv()), stand_ins), parent = parent)
}

device_family <- function(family) {
  if (!is.list(family) || !is.function(family$variance) || !is.function(family$linkinv)) {
    stop_cuarray("argument", "'family' argument seems not to be a valid family object")
  }
  moved <- lapply(family, function(part) {
    if (typeof(part) == "closure") {
      environment(part) <- family_scope(body(part), environment(part))
    }
    part
  })
  moved$valid <- function(eta, mu) {
    (is.null(moved$valideta) || moved$valideta(eta)) &&
      (is.null(moved$validmu) || moved$validmu(mu))
  }
  moved
}

# Runs the family's `initialize`, which checks the response and sets `n` and `mustart`. It may
# change `y` and `weights`.
initialise_family <- function(family, variables) {
  functions <- family_scope(family$initialize, asNamespace("stats"))
  scope <- list2env(c(variables, list(family = family)), parent = functions)
  with_error_class("argument", eval(family$initialize, scope))
  mget(c("y", "weights", "n", "mustart"), scope, ifnotfound = list(NULL))
}
