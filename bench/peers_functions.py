"""The functions of workloads-functions.R, under JAX's jit, grad, vmap and loops."""

from functools import partial
from typing import Any, Callable, Dict, Iterator, Tuple

import jax
import jax.numpy as jnp
import numpy
from jax.scipy.linalg import solve_triangular
from jax.scipy.special import logsumexp
from jax.scipy.stats import nbinom, norm

Array = Any
Runs = Dict[str, Callable[[], Any]]

GENERATOR = numpy.random.default_rng(1)


def normal(*shape: int) -> Array:
    return jax.random.normal(jax.random.key(GENERATOR.integers(2**31)), shape)


def logistic_inputs(rows: int, columns: int) -> Tuple[Array, Array, Array]:
    return normal(columns) / 10, normal(rows, columns), (normal(rows) > 0) * 1.0


def logistic_loss(par: Array, design: Array, event: Array) -> Array:
    link = design @ par
    return (par**2).sum() / 2 + (jnp.log1p(jnp.exp(link)) - event * link).sum()


def counts_loss(par: Array, dose: Array, count: Array, group: Array) -> Array:
    effects, size = par[4:], jnp.exp(par[2])
    expected = jnp.exp(par[0] + par[1] * dose + effects[group])
    of_counts = nbinom.logpmf(count, size, size / (size + expected)).sum()
    return -of_counts - norm.logpdf(effects, scale=jnp.exp(par[3])).sum()


def process_loss(par: Array, gaps: Array, response: Array) -> Array:
    variance, scale, nugget = jnp.exp(par)
    root = jnp.linalg.cholesky(variance * jnp.exp(-gaps / scale) + nugget * jnp.eye(len(gaps)))
    whitened = solve_triangular(root, response, lower=True)
    return (whitened**2).sum() / 2 + jnp.log(root.diagonal()).sum()


def mixture_loss(par: Array, points: Array) -> Array:
    means, log_precisions, weights = jnp.split(par.reshape(32, 33).T, [16, 32])
    precisions = jnp.exp(log_precisions)
    constants = weights - logsumexp(weights) + (log_precisions - means**2 * precisions).sum(0) / 2
    terms = points @ (means * precisions) - points**2 @ precisions / 2 + constants
    return -logsumexp(terms, axis=1).sum()


def welch_statistic(row: Array) -> Array:
    treated, others = row[::2], row[1::2]
    variance = treated.var(ddof=1) / len(treated) + others.var(ddof=1) / len(others)
    return (treated.mean() - others.mean()) / jnp.sqrt(variance)


def outlyingness(row: Array) -> Array:
    deviations = jnp.abs(row - jnp.median(row))
    return deviations.max() / jnp.median(deviations) / 1.4826


def permuted_correlation(key: Array, x: Array, y: Array) -> Array:
    return jnp.corrcoef(x, jax.random.permutation(key, y))[0, 1]


def resampled_fit(key: Array, design: Array, y: Array) -> Array:
    rows = jax.random.randint(key, y.shape, 0, len(y))
    drawn = design[rows]
    return jnp.linalg.solve(drawn.T @ drawn, drawn.T @ y[rows])


def metropolis_chain(key: Array, start: Array, design: Array, event: Array) -> Array:
    def move(state: Tuple[Array, Array], own_key: Array) -> Tuple[Any, None]:
        par, loss = state
        for_step, for_test = jax.random.split(own_key)
        candidate = par + 0.04 * jax.random.normal(for_step, par.shape)
        candidate_loss = logistic_loss(candidate, design, event)
        moves = jnp.log(jax.random.uniform(for_test)) < loss - candidate_loss
        return (jnp.where(moves, candidate, par), jnp.where(moves, candidate_loss, loss)), None

    first = (start, logistic_loss(start, design, event))
    return jax.lax.scan(move, first, jax.random.split(key, 1000))[0][0]


def kalman_likelihood(observations: Array, transition: Array, loading: Array) -> Array:
    def update(carried: Tuple[Array, Array, Array], observed: Array) -> Tuple[Any, None]:
        state, covariance, likelihood = carried
        state = transition @ state
        covariance = transition @ covariance @ transition.T + 0.1 * jnp.eye(4)
        gain = covariance @ loading
        variance = loading @ gain + 1
        innovation = observed - loading @ state
        state += gain * innovation / variance
        covariance -= jnp.outer(gain, gain) / variance
        likelihood += norm.logpdf(innovation, scale=jnp.sqrt(variance))
        return (state, covariance, likelihood), None

    return jax.lax.scan(update, (jnp.zeros(4), jnp.eye(4), 0.0), observations)[0][2]


def factorise(target: Array, *factors: Array) -> Array:
    def update(_: int, pair: Tuple[Array, Array]) -> Tuple[Array, Array]:
        left, right = pair
        right = right * (left.T @ target) / (left.T @ left @ right + 1e-9)
        return left * (target @ right.T) / (left @ (right @ right.T) + 1e-9), right

    return jnp.matmul(*jax.lax.fori_loop(0, 2000, update, factors))


def descend(start: Array, design: Array, event: Array) -> Array:
    def update(_: int, par: Array) -> Array:
        moved = par - design.T @ (jax.nn.sigmoid(design @ par) - event) / len(event)
        return jnp.sign(moved) * jnp.maximum(jnp.abs(moved) - 0.005, 0)

    return jax.lax.fori_loop(0, 5000, update, start)


def jitted(function: Callable[..., Array], *inputs: Array) -> Runs:
    return {"jax": partial(jax.jit(function), *inputs)}


def gradient(loss: Callable[..., Array], par: Array, *inputs: Array) -> Runs:
    """From parameters on the host to results there."""
    run = jitted(jax.value_and_grad(loss), numpy.asarray(par), *inputs)["jax"]
    return {"jax": lambda: jax.device_get(run())}


def mapped(function: Callable[..., Array], slices: Array, *shared: Array, axis: int = 0) -> Runs:
    return jitted(jax.vmap(function, (axis, *(None for _ in shared))), slices, *shared)


def replicated(count: int, function: Callable[..., Array], *shared: Array) -> Runs:
    return mapped(function, jax.random.split(jax.random.key(1), count), *shared)


def counts_gradient() -> Runs:
    par = numpy.concatenate([[0.5, 0.1, 1, 0], normal(10**5) / 10])
    count = jnp.asarray(GENERATOR.poisson(2, 10**7), float)
    group = jnp.asarray(GENERATOR.integers(10**5, size=10**7), jnp.int32)
    return gradient(counts_loss, par, normal(10**7), count, group)


def process_gradient() -> Runs:
    places = jnp.asarray(GENERATOR.random(4096))
    return gradient(process_loss, [0.0, -3.0, -2.0], (places[:, None] - places) ** 2, normal(4096))


def function_workloads() -> Iterator[Tuple[str, Callable[[], Runs]]]:
    yield "grad_logistic", lambda: gradient(logistic_loss, *logistic_inputs(581012, 55))
    yield "grad_small", lambda: gradient(logistic_loss, *logistic_inputs(1000, 10))
    yield "grad_counts", counts_gradient
    yield "grad_process", process_gradient
    yield "grad_mixture", lambda: gradient(mixture_loss, normal(33 * 32) / 10, normal(10**6, 16))
    yield "map_rows", lambda: mapped(welch_statistic, normal(10**6, 60))
    yield "map_robust", lambda: mapped(outlyingness, normal(10**6, 60))
    yield "map_permutations", lambda: replicated(
        10**4, permuted_correlation, normal(10**4), normal(10**4)
    )
    yield "map_bootstrap", lambda: replicated(2000, resampled_fit, normal(10**4, 20), normal(10**4))
    yield "map_chains", lambda: replicated(4096, metropolis_chain, *logistic_inputs(1000, 10))
    yield "map_kalman", lambda: mapped(
        kalman_likelihood,
        normal(500, 10**5),
        0.8 * jnp.eye(4) + 0.02,
        jnp.array([1, 0.5, 0, 0.2]),
        axis=1,
    )
    shapes = ((1000, 200), (1000, 10), (10, 200))
    yield "jit_factorise", lambda: jitted(factorise, *(abs(normal(*shape)) for shape in shapes))
    yield "jit_descent", lambda: jitted(descend, *logistic_inputs(5000, 50))
