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
  fit_with(quote(stats::lm), match.call(), parent.frame())
}

#' @rdname gpu_lm
#' @export
gpu_glm <- function(formula, family = gaussian, data, weights, subset, na.action, offset, ...) {
  fit_with(quote(stats::glm), match.call(), parent.frame())
}

# Calls a modelling function in the caller's frame, where it expects to find its variables.
fit_with <- function(modeller, call, caller) {
  outer <- enter_scope(check_min_size(), all_fits = TRUE)
  on.exit(leave_scope(outer))
  # The model frame may hold variables that are on the device.
  fit <- as_host(.Call(C_follow_code, `[[<-`(call, 1L, modeller), caller))
  if (inherits(fit, "lm")) {
    fit$call[[1L]] <- call[[1L]]
  }
  fit
}
