#' Linear and generalised linear models, fitted on the device
#'
#' These are [lm()] and [glm()] with the fitting done on the device. R builds the model matrix on
#' the host as usual, and the fit comes back to the host, so the result is an ordinary `lm` or `glm`
#' object that does not need cuarray. For data that are already on the device, call [lm.fit()],
#' [lm.wfit()] or [glm.fit()], whose results stay there.
#'
#' @param formula,family,data,subset,weights,na.action,offset As for [lm()] and [glm()].
#' @param ... Their other arguments, by name, except `method`.
#' @return An object of class `lm` (or `mlm`) or `glm`. `update()` fits it on the device again.
#' @examples
#' summary(gpu_lm(mpg ~ wt + factor(cyl), mtcars))
#' fit <- gpu_glm(am ~ wt, binomial, mtcars)
#' predict(fit, data.frame(wt = 3), type = "response")
#' @export
gpu_lm <- function(formula, data, subset, weights, na.action, offset, ...) {
  fitters <- list(lm.fit = on_plain_data(array_lm_fit), lm.wfit = on_plain_data(array_lm_wfit))
  fit_with(stats::lm, fitters, match.call(), parent.frame())
}

#' @rdname gpu_lm
#' @export
gpu_glm <- function(formula, family = gaussian, data, weights, subset, na.action, offset, ...) {
  fitters <- list(glm.fit = on_plain_data(array_glm_fit))
  fit_with(stats::glm, fitters, match.call(), parent.frame())
}

# A fitter that takes and gives plain data. What the device does not take, base R fits.
on_plain_data <- function(fitter) function(x, y, ...) as_host(fitter(x, y, ...))

# Calls a modelling function in the caller's frame, where it expects to find its variables, and has
# it find other fitters.
fit_with <- function(modeller, fitters, call, caller) {
  environment(modeller) <- list2env(fitters, parent = environment(modeller))
  # The model frame may hold variables that are on the device.
  fit <- as_host(eval(`[[<-`(call, 1L, modeller), caller))
  if (inherits(fit, "lm")) {
    fit$call[[1L]] <- call[[1L]]
  }
  fit
}
