#' RCUDA's functions: element-wise operations and summaries
#'
#' These are for scripts written for RCUDA (see [cuarray-rcuda]), and do not change their arguments.
#' Each runs at once, so R's own operators, which are fused, are faster for a chain of operations.
#'
#' | Function | Gives |
#' | --- | --- |
#' | `addgpu`, `subtractgpu`, `multiplygpu`, `dividegpu` | `x + y`, `x - y`, `x * y`, `x / y` |
#' | `scalegpu`, `vectincregpu` | `alpha * input`, `input + alpha` |
#' | `powergpu` | `input^alpha`, by the rules of C's `pow` |
#' | `sqrtgpu`, `expgpu`, `loggpu`, `betagpu` | The base R function |
#' | `gammagpu` | `gamma(input)`, except that it is infinite at 0 |
#' | `dnormgpu`, `pnormgpu` | `dnorm(input, mean, sd)`, `pnorm(input)` |
#' | `dgammagpu` | `dgamma(input, shape = k, scale = theta)` |
#' | `dbetagpu` | `dbeta(input, k, theta)` |
#' | `subsetgpu` | `input[index]`, as one column |
#' | `sumgpu`, `meangpu`, `vargpu` | The sum, mean and variance of all the elements |
#' | `asumgpu`, `nrm2gpu`, `dotgpu` | `sum(abs(input))`, the Euclidean norm, `sum(x * y)` |
#' | `amaxgpu`, `amingpu` | `which.max` and `which.min` of `abs(input)`, or 0 if there is none |
#'
#' @param input,x,y A `gpuBuffer` or a `gpuArray`. `x` and `y` must have equal lengths.
#' @param alpha,mean,sd,k,theta Numbers.
#' @param index Positions on the host, from 1 to the length of `input`. `TRUE` is position 1.
#' @return The summaries give one double. The others give a new `gpuBuffer`, of the shape of `input`
#'   or of `x`. The four arithmetic functions take the shape of `y` if `x` has one column.
#' @examples
#' x <- creategpu(c(3, -4))
#' gathergpu(addgpu(x, scalegpu(x, 2)))
#' c(nrm2gpu(x), amaxgpu(x), vargpu(x))
#' @name cuarray-rcuda-values
NULL

# A new buffer that holds f of the values. The other arguments are named numbers.
map_buffer <- function(input, f, ...) {
  given <- list(...)
  numbers <- Map(first_number, given, names(given))
  shape <- read_shape(input, "input")
  new_buffer(call_with(f, c(list(read_values(input, "input")), unname(numbers))), shape)
}

map_buffers <- function(x, y, f, keeps_shape = FALSE) {
  x_shape <- read_shape(x, "x")
  shape <- pair_shape(x_shape, read_shape(y, "y"))
  new_buffer(f(read_values(x, "x"), read_values(y, "y")), if (keeps_shape) x_shape else shape)
}

reduce_sizes <- function(input, name) reduce_all(abs(read_values(input, "input")), name)

#' @rdname cuarray-rcuda-values
#' @export
addgpu <- function(x, y) map_buffers(x, y, `+`)

#' @rdname cuarray-rcuda-values
#' @export
subtractgpu <- function(x, y) map_buffers(x, y, `-`)

#' @rdname cuarray-rcuda-values
#' @export
multiplygpu <- function(x, y) map_buffers(x, y, `*`)

#' @rdname cuarray-rcuda-values
#' @export
dividegpu <- function(x, y) map_buffers(x, y, `/`)

#' @rdname cuarray-rcuda-values
#' @export
scalegpu <- function(input, alpha) map_buffer(input, `*`, alpha = alpha)

#' @rdname cuarray-rcuda-values
#' @export
vectincregpu <- function(input, alpha = 1) map_buffer(input, `+`, alpha = alpha)

#' @rdname cuarray-rcuda-values
#' @export
powergpu <- function(input, alpha = 1) {
  # R's NA is a signalling NaN, for which some libraries skip the rules for 1^y and x^0.
  c_power <- function(x, y) .Call(C_map_many, "C pow", list(x * 1, y * 1), length(x), NULL)
  map_buffer(input, c_power, alpha = alpha)
}

#' @rdname cuarray-rcuda-values
#' @export
sqrtgpu <- function(input) map_buffer(input, sqrt)

#' @rdname cuarray-rcuda-values
#' @export
expgpu <- function(input) map_buffer(input, exp)

#' @rdname cuarray-rcuda-values
#' @export
loggpu <- function(input) map_buffer(input, log)

#' @rdname cuarray-rcuda-values
#' @export
gammagpu <- function(input) map_buffer(input, function(x) .Call(C_map_one, "C tgamma", x, FALSE))

#' @rdname cuarray-rcuda-values
#' @export
betagpu <- function(x, y) map_buffers(x, y, beta, keeps_shape = TRUE)

#' @rdname cuarray-rcuda-values
#' @export
dnormgpu <- function(input, mean = 0, sd = 1) map_buffer(input, dnorm, mean = mean, sd = sd)

#' @rdname cuarray-rcuda-values
#' @export
pnormgpu <- function(input) map_buffer(input, pnorm)

#' @rdname cuarray-rcuda-values
#' @export
dgammagpu <- function(input, k = 1, theta = 1) {
  density <- function(x, k, theta) dgamma(x, k, scale = theta)
  map_buffer(input, density, k = k, theta = theta)
}

#' @rdname cuarray-rcuda-values
#' @export
dbetagpu <- function(input, k = 1, theta = 1) map_buffer(input, dbeta, k = k, theta = theta)

#' @rdname cuarray-rcuda-values
#' @export
subsetgpu <- function(input, index) {
  size <- prod(read_shape(input, "input"))
  if (!is.numeric(index) && !is.logical(index)) {
    stop_cuarray("argument", "'index' must be positions, not ", describe_value(index))
  }
  index <- trunc(as.double(index))
  outside <- is.na(index) | index < 1 | index > size
  if (any(outside)) {
    stop_cuarray(
      "argument", "subscript out of bounds: 'index' has ", describe_count(index[outside][[1L]]),
      " for a length of ", describe_count(size)
    )
  }
  new_buffer(read_values(input, "input")[index], c(length(index), 1L))
}

#' @rdname cuarray-rcuda-values
#' @export
sumgpu <- function(x) sum(read_values(x, "x"))

#' @rdname cuarray-rcuda-values
#' @export
meangpu <- function(x) reduce_all(read_values(x, "x"), "mean")

#' @rdname cuarray-rcuda-values
#' @export
vargpu <- function(x) {
  values <- read_values(x, "x")
  reduce_all((values - mean(values))^2, "sum") / max(length(values) - 1, 0)
}

#' @rdname cuarray-rcuda-values
#' @export
asumgpu <- function(input) reduce_sizes(input, "sum")

#' @rdname cuarray-rcuda-values
#' @export
nrm2gpu <- function(input) reduce_sizes(input, "norm")

#' @rdname cuarray-rcuda-values
#' @export
dotgpu <- function(x, y) {
  pair_shape(read_shape(x, "x"), read_shape(y, "y"))
  reduce_all(read_values(x, "x") * read_values(y, "y"), "sum")
}

#' @rdname cuarray-rcuda-values
#' @export
amaxgpu <- function(input) reduce_sizes(input, "which.max")

#' @rdname cuarray-rcuda-values
#' @export
amingpu <- function(input) reduce_sizes(input, "which.min")
