"""Time CuPy, PyTorch and JAX on the workloads of workloads*.R, in double precision.

Usage: python3 bench/time_peers.py OUT.tsv [PREFIX...]
"""

import os
import statistics
import sys
import time
from typing import Any, Callable, Dict, Iterator, List, Tuple

import cupy
import jax
import numpy
import torch

from peers_buffers import buffer_workloads
from peers_functions import function_workloads
from peers_kernels import mandelbrot
from peers_loops import LOOP_STEPS, loop_workloads
from peers_sparse import PRODUCTS, sparse_workloads

# JAX would otherwise take most of the card from the other two at its first use.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
jax.config.update("jax_enable_x64", True)

Array = Any
Runs = Dict[str, Callable[[], Any]]
Workload = Tuple[str, Callable[[], Runs]]

MODULES = {"cupy": cupy, "torch": torch, "jax": jax.numpy}
SHARE = {"cupy": lambda x: x, "torch": torch.from_dlpack, "jax": jax.numpy.from_dlpack}
UPLOAD = {
    "cupy": cupy.asarray,
    "torch": lambda x: torch.from_numpy(x).cuda(),
    "jax": jax.device_put,
}
DOWNLOAD = {"cupy": cupy.asnumpy, "torch": lambda x: x.cpu(), "jax": numpy.asarray}
SMALL_STEPS = 1000


def normal(*shape: int) -> Array:
    return cupy.random.standard_normal(shape)


def bound(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    return lambda: function(*arguments)


def compiled(peer: str, formula: Callable[..., Array]) -> Callable[..., Array]:
    """The formula with its module filled in, and jitted for JAX."""

    def run(*arrays: Array) -> Array:
        return formula(MODULES[peer], *arrays)

    return jax.jit(run) if peer == "jax" else run


def on_device(formula: Callable[..., Array], *inputs: Array) -> Runs:
    return {peer: bound(compiled(peer, formula), *map(SHARE[peer], inputs)) for peer in MODULES}


def uploads() -> Runs:
    host = numpy.random.random(2**27)
    return {peer: bound(UPLOAD[peer], host) for peer in MODULES}


def downloads() -> Runs:
    # JAX keeps the host copy of an array, so it cannot be timed twice.
    data = normal(2**27)
    return {peer: bound(DOWNLOAD[peer], SHARE[peer](data)) for peer in ("cupy", "torch")}


def small_steps() -> Runs:
    def loop(step: Callable[[], Array]) -> List[float]:
        return [float(step()) for _ in range(SMALL_STEPS)]

    steps = on_device(lambda m, s: m.sum(s * 0.5 + 1), normal(1000))
    return {peer: bound(loop, step) for peer, step in steps.items()}


def network(module: Any, genes: Array) -> Array:
    adjacency = module.abs(module.corrcoef(genes)) ** 6
    if module is jax.numpy:
        adjacency = module.fill_diagonal(adjacency, 0, inplace=False)
    elif module is torch:
        adjacency.fill_diagonal_(0)
    else:
        module.fill_diagonal(adjacency, 0)
    degree = adjacency.sum(0)
    lesser = module.minimum(degree[:, None], degree[None, :])
    return (adjacency @ adjacency + adjacency) / (lesser + 1 - adjacency)


def networks() -> Runs:
    genes = numpy.random.standard_normal((12625, 128))

    def whole_job(peer: str, compute: Callable[[Array], Array]) -> Array:
        return DOWNLOAD[peer](compute(UPLOAD[peer](genes)))

    return {peer: bound(whole_job, peer, compiled(peer, network)) for peer in MODULES}


def heat_step(module: Any, grid: Array) -> Array:
    centre = grid[1:-1, 1:-1]
    around = grid[2:, 1:-1] + grid[:-2, 1:-1] + grid[1:-1, 2:] + grid[1:-1, :-2]
    inner = centre + 0.1 * (around - 4 * centre)
    if module is jax.numpy:
        return grid.at[1:-1, 1:-1].set(inner)
    grid[1:-1, 1:-1] = inner
    return grid


def heat() -> Runs:
    def iterate(step: Callable[[Array], Array], grid: Array) -> Array:
        for _ in range(2000):
            grid = step(grid)
        return grid

    return {
        peer: bound(iterate, compiled(peer, heat_step), SHARE[peer](cupy.random.rand(4096, 4096)))
        for peer in MODULES
    }


def density(module: Any, x: Array) -> Array:
    return module.exp(-0.5 * ((x - 0.3) / 1.7) ** 2) / 4.26


def log_likelihood(module: Any, x: Array, y: Array) -> Array:
    return module.sum(y * x - module.log1p(module.exp(x)))


def without_jax(formula: Callable[..., Array], *inputs: Array) -> Runs:
    runs = on_device(formula, *inputs)
    return {peer: runs[peer] for peer in ("cupy", "torch")}


def normal_draws() -> Runs:
    generator = cupy.random.default_rng(1)
    return {
        "cupy": lambda: generator.standard_normal(10**8),
        "torch": lambda: torch.randn(10**8, dtype=torch.float64, device="cuda"),
    }


def positive_definite(order: int) -> Array:
    square = normal(order, 8192)
    return square @ square.T + 8192 * cupy.eye(order)


def least_squares(module: Any, x: Array, y: Array) -> Array:
    return module.linalg.lstsq(x, y, rcond=None)


def logistic_step(module: Any, x: Array, y: Array, b: Array) -> Array:
    p = 1 / (1 + module.exp(-(x @ b)))
    return b + module.linalg.solve(x.T @ (x * (p * (1 - p))[:, None]), x.T @ (y - p))


def logistic() -> Runs:
    def iterate(step: Callable[..., Array], x: Array, y: Array, b: Array) -> Array:
        for _ in range(10):
            b = step(x, y, b)
        return b

    inputs = (normal(10**6, 200), (normal(10**6) > 0) * 1.0, cupy.zeros(200))
    return {
        peer: bound(iterate, compiled(peer, logistic_step), *map(SHARE[peer], inputs))
        for peer in MODULES
    }


def row_variances(m: Any, x: Array) -> Array:
    return x.var(1) if m is torch else x.var(1, ddof=1)


def row_ranks(m: Any, x: Array) -> Array:
    """Ties get the largest rank, as in rowRanks(), except in CuPy, which has no search by rows."""
    if m is torch:
        return torch.searchsorted(x.sort(1).values, x, right=True, out_int32=True)
    if m is cupy:
        return x.argsort(1).argsort(1) + 1
    return (x[:, :, None] >= x[:, None, :]).sum(2, dtype=m.int32)


def statistics_workloads() -> Iterator[Workload]:
    yield "sort_1e8", lambda: without_jax(lambda m, x: m.sort(x), normal(10**8))
    yield "cumsum_1e8", lambda: without_jax(lambda m, x: x.cumsum(0), normal(10**8))
    yield "median_1e8", lambda: without_jax(lambda m, x: m.median(x), normal(10**8))
    yield "rnorm_1e8", normal_draws
    yield "fft_2^24", lambda: without_jax(lambda m, z: m.fft.fft(z), normal(2**24) + 0j)
    yield "chol_8192", lambda: without_jax(
        lambda m, s: m.linalg.cholesky(s), positive_definite(8192)
    )
    yield "solve_8192", lambda: without_jax(
        lambda m, a, v: m.linalg.solve(a, v), normal(8192, 8192), normal(8192)
    )
    yield "eigen_4096", lambda: without_jax(lambda m, s: m.linalg.eigh(s), positive_definite(4096))
    yield "svd_4096", lambda: without_jax(lambda m, a: m.linalg.svd(a), normal(4096, 4096))
    yield "lstsq_1e6x200", lambda: without_jax(least_squares, normal(10**6, 200), normal(10**6, 1))
    yield "logistic_10it_1e6x200", logistic
    yield "dist_2e4x64", lambda: {"torch": bound(torch.pdist, SHARE["torch"](normal(20000, 64)))}
    yield "rowVars_1e6x100", lambda: on_device(row_variances, normal(10**6, 100))
    yield "rowMedians_1e6x100", lambda: on_device(lambda m, x: m.median(x, 1), normal(10**6, 100))
    yield "rowRanks_1e6x100", lambda: on_device(row_ranks, normal(10**6, 100))


def definite_batch(count: int, order: int) -> Array:
    squares = normal(count, order, order)
    return squares @ squares.transpose(0, 2, 1) + order * cupy.eye(order)


def batch_runs(operation: str, order: int, count: int) -> Runs:
    """PyTorch's forms that do not check for errors, which are its fastest."""
    if operation in ("chol", "eigen_1e4"):
        inputs = [definite_batch(count if operation == "chol" else 10**4, order)]
    else:
        widths = {"matmul": [order, order], "solve": [order, 1], "inverse": [order]}[operation]
        inputs = [normal(count, order, width) for width in widths]
    forms = {
        "matmul": (cupy.matmul, torch.matmul),
        "chol": (cupy.linalg.cholesky, torch.linalg.cholesky_ex),
        "solve": (cupy.linalg.solve, torch.linalg.solve_ex),
        "inverse": (cupy.linalg.inv, torch.linalg.inv_ex),
        "eigen_1e4": (cupy.linalg.eigh, torch.linalg.eigh),
    }[operation]
    return {
        peer: bound(form, *map(SHARE[peer], inputs)) for peer, form in zip(("cupy", "torch"), forms)
    }


def batch_workloads() -> Iterator[Workload]:
    for order, count in ((4, 10**6), (8, 10**6), (16, 10**5), (32, 10**5)):
        for operation in ("matmul", "chol", "solve", "inverse", "eigen_1e4"):
            yield f"batch_{operation}_n{order}", bound(batch_runs, operation, order, count)
    # The peers take one size, so mixed ones are padded to the largest.
    yield "batch_chol_mixed", bound(batch_runs, "chol", 32, 10**5)


def array_workloads() -> Iterator[Workload]:
    yield "up_1GiB", uploads
    yield "down_1GiB", downloads
    yield "density_1e8", lambda: on_device(density, normal(10**8))
    yield "loglik_1e8", lambda: on_device(log_likelihood, normal(10**8), (normal(10**8) > 0) * 1.0)
    yield "small_step_1e3", small_steps
    yield "sum_1e8", lambda: on_device(lambda m, x: x.sum(), normal(10**8))
    yield "margin0_sums_1e4", lambda: on_device(lambda m, x: x.sum(0), normal(10**4, 10**4))
    yield "margin1_sums_1e4", lambda: on_device(lambda m, x: x.sum(1), normal(10**4, 10**4))
    yield "matmul_8192", lambda: on_device(
        lambda m, a, b: a @ b, normal(8192, 8192), normal(8192, 8192)
    )
    yield "crossprod_8192", lambda: on_device(lambda m, a: a.T @ a, normal(8192, 8192))
    yield "crossprod_1e6x200", lambda: on_device(lambda m, x: x.T @ x, normal(10**6, 200))
    yield "cor_1e4x1e4", lambda: on_device(lambda m, x: m.corrcoef(x), normal(10**4, 10**4))
    yield "network_12625", networks
    yield "heat_2000it_4096", heat
    yield "mandelbrot_2048", mandelbrot


def elapsed_ms(peer: str, run: Callable[[], Any]) -> float:
    cupy.cuda.Device().synchronize()
    start = time.perf_counter()
    result = run()
    if peer == "jax":
        jax.block_until_ready(result)
    cupy.cuda.Device().synchronize()
    return 1000 * (time.perf_counter() - start)


def median_ms(peer: str, run: Callable[[], Any]) -> float:
    """Slow workloads are repeated less."""
    first = elapsed_ms(peer, run)
    more = 0 if first > 1500 else 2 if first > 100 else 10
    return statistics.median([first] + [elapsed_ms(peer, run) for _ in range(more)])


def main(path: str, prefixes: Tuple[str, ...]) -> None:
    with open(path, "w", buffering=1, encoding="utf-8") as table:
        print("workload", *MODULES, "jax_first_ms", sep="\t", file=table)
        for name, prepare in (
            *array_workloads(),
            *loop_workloads(),
            *function_workloads(),
            *statistics_workloads(),
            *batch_workloads(),
            *buffer_workloads(),
            *sparse_workloads(),
        ):
            if prefixes and not name.startswith(prefixes):
                continue
            steps = SMALL_STEPS if name == "small_step_1e3" else LOOP_STEPS.get(name, 1)
            steps = PRODUCTS if name.startswith("spmv") else steps
            runs = prepare()
            firsts = {peer: elapsed_ms(peer, run) for peer, run in runs.items()}
            times = {peer: median_ms(peer, run) / steps for peer, run in runs.items()}
            row = [times.get(peer, "NA") for peer in MODULES]
            print(name, *row, firsts.get("jax", "NA"), sep="\t", file=table)
            del runs
            cupy.get_default_memory_pool().free_all_blocks()
            torch.cuda.empty_cache()


if __name__ == "__main__":
    main(sys.argv[1], tuple(sys.argv[2:]))
