"""The loops of workloads-loops.R, one eager call at a time."""

from functools import partial
from typing import Any, Callable, Dict, Iterator, Tuple

import cupy
import torch

Array = Any
Runs = Dict[str, Callable[[], Any]]

LOOP_STEPS = {"loop_factorise": 2000, "loop_descent": 5000}


def factorise(target: Array, left: Array, right: Array) -> Array:
    for _ in range(LOOP_STEPS["loop_factorise"]):
        right = right * (left.T @ target) / (left.T @ left @ right + 1e-9)
        left = left * (target @ right.T) / (left @ (right @ right.T) + 1e-9)
    return left @ right


def descend(start: Array, design: Array, event: Array) -> Array:
    for _ in range(LOOP_STEPS["loop_descent"]):
        moved = start - design.T @ (torch.sigmoid(design @ start) - event) / design.shape[0]
        start = torch.sign(moved) * torch.clamp(torch.abs(moved) - 0.005, min=0)
    return start


def normal(*shape: int) -> Array:
    return torch.from_dlpack(cupy.random.standard_normal(shape))


def loop_workloads() -> Iterator[Tuple[str, Callable[[], Runs]]]:
    shapes = ((1000, 200), (1000, 10), (10, 200))
    yield "loop_factorise", lambda: {
        "torch": partial(factorise, *(normal(*shape).abs() for shape in shapes))
    }
    yield "loop_descent", lambda: {
        "torch": partial(descend, normal(50) / 10, normal(5000, 50), (normal(5000) > 0).double())
    }
