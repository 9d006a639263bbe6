# Device forms of the compiled routines that the stats package calls, by their names there.

# The logit link is flat beyond this, as base R's is.
logit_limit <- 30

stats_routines <- function() {
  list(
    C_logit_link = function(mu) {
      if (any(mu < 0 | mu > 1, na.rm = TRUE)) {
        stop_cuarray("argument", "a mean is out of range (0, 1)")
      }
      log(mu / (1 - mu))
    },
    C_logit_linkinv = function(eta) {
      least <- .Machine$double.eps
      odds <- where(abs(eta) > logit_limit, where(eta < 0, least, 1 / least), exp(eta))
      reshaped(odds / (1 + odds), plain_attributes(eta))
    },
    C_logit_mu_eta = function(eta) {
      odds <- exp(eta)
      slopes <- where(abs(eta) > logit_limit, .Machine$double.eps, odds / ((1 + odds) * (1 + odds)))
      reshaped(slopes, plain_attributes(eta))
    },
    C_binomial_dev_resids = function(y, mu, weights) {
      part <- function(observed, expected) {
        where(observed == 0, 0, observed * log(observed / expected))
      }
      reshaped(2 * weights * (part(y, mu) + part(1 - y, 1 - mu)), plain_attributes(y))
    },
    C_DoubleCentre = function(x) {
      x <- x - reshaped(rowMeans(x))
      x - broadcast(colMeans(x), dim(x), 2L)
    }
  )
}
