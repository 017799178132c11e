"""Work that the compiler splits across two cores, against the same program on one and two-threaded OpenBLAS."""

import contextlib
import functools
import os
from collections.abc import Iterator

import numpy as np

from benchmarks.arrays import Array, Inputs, random_inputs, rok_contender
from benchmarks.contenders import Worker
from benchmarks.groups import matmul
from benchmarks.model import BenchmarkError, Case, Contender
from benchmarks.workspace import Workspace

ALONE = "rok on one core"
SIZE = 1024

# Read on import, before the process is confined to one core.
CORES = sorted(os.sched_getaffinity(0))


@contextlib.contextmanager
def two_cores() -> Iterator[None]:
    """Programs that start meanwhile may use two cores."""
    if len(CORES) < 2:
        raise BenchmarkError("the threads group needs two cores")
    confined = os.sched_getaffinity(0)
    os.sched_setaffinity(0, CORES[-2:])
    os.environ["OPENBLAS_NUM_THREADS"] = "2"
    # Its threads would otherwise spin for long after a product, through the next contender's turn.
    os.environ["OPENBLAS_THREAD_TIMEOUT"] = "20"
    try:
        yield
    finally:
        os.sched_setaffinity(0, confined)
        os.environ["OPENBLAS_NUM_THREADS"] = "1"


def cases(workspace: Workspace) -> Iterator[Case]:
    product = matmul.Product(SIZE, SIZE, SIZE)
    yield Case(
        product.name,
        functools.partial(prepare_product, workspace, product),
        {ALONE: 1.7, matmul.PEER: 0.9},
        2 * SIZE**3,
    )
    inputs = random_inputs(a=(SIZE, SIZE))
    exact = inputs["a"].astype(np.float64)
    weights = np.exp(exact)
    for expression, expected in [
        ("a.sigmoid()", weights / (1 + weights)),
        ("a.softmax()", weights / weights.sum(axis=1, keepdims=True)),
        ("(a * a).sum()", np.asarray((exact * exact).sum())),
    ]:
        yield Case(
            f"{expression} of {SIZE}x{SIZE}",
            functools.partial(on_two_and_one, workspace, inputs, expression, expected),
        )


def on_two_and_one(
    workspace: Workspace, inputs: Inputs, expression: str, expected: Array
) -> list[Contender]:
    with two_cores():
        together = rok_contender(workspace, inputs, expression, expected)
    return [together, Worker(ALONE, together.arguments, workspace.folder)]


def prepare_product(workspace: Workspace, product: matmul.Product) -> list[Contender]:
    inputs = product.inputs()
    expected = product.expected(inputs)
    contenders = on_two_and_one(workspace, inputs, product.expression(), expected)
    with two_cores():
        return [*contenders, matmul.openblas(workspace, product, inputs, expected)]
