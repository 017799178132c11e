"""A CSR matrix of `f32` by a vector and by a matrix, against scipy."""

import functools
import importlib
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.arrays import Array, check
from benchmarks.contenders import Function, Worker
from benchmarks.model import Case, Contender
from benchmarks.workspace import PROGRAMS, Workspace

SIDE, ENTRIES_PER_ROW, WIDTH = 50_000, 11, 32

# Gives the row and the column of each entry.
Pattern = Callable[[np.random.Generator], tuple[Array, Array]]


def banded(_: np.random.Generator) -> tuple[Array, Array]:
    rows = np.arange(SIDE).repeat(ENTRIES_PER_ROW)
    offsets = np.arange(ENTRIES_PER_ROW) - ENTRIES_PER_ROW // 2
    return rows, (rows + np.tile(offsets, SIDE)).clip(0, SIDE - 1)


def uniform(generator: np.random.Generator) -> tuple[Array, Array]:
    rows, columns = generator.integers(SIDE, size=(2, SIDE * ENTRIES_PER_ROW))
    return rows, columns


def power_law(generator: np.random.Generator) -> tuple[Array, Array]:
    """As in a graph of links, a few rows and columns have most of the entries."""
    shares = generator.permutation(np.arange(1, SIDE + 1) ** -0.8)
    size = (2, SIDE * ENTRIES_PER_ROW)
    rows, columns = generator.choice(SIDE, size, p=shares / shares.sum())
    return rows, columns


PATTERNS: dict[str, Pattern] = {
    "banded": banded,
    "random": uniform,
    "power-law": power_law,
}


def cases(workspace: Workspace) -> Iterator[Case]:
    for factor, width in [("a vector", 1), (f"{WIDTH} columns", WIDTH)]:
        for name, pattern in PATTERNS.items():
            yield Case(
                f"{name} by {factor}",
                functools.partial(prepare, workspace, pattern, width),
                {"scipy": 1.2},
            )


@functools.cache
def build_worker(workspace: Workspace) -> Path:
    return workspace.build_rok(PROGRAMS / "sparse_worker.rok")


def prepare(workspace: Workspace, pattern: Pattern, width: int) -> list[Contender]:
    generator = np.random.default_rng(0)
    rows, columns = pattern(generator)
    values = generator.standard_normal(len(rows), np.float32)
    factor = generator.standard_normal((SIDE, width), np.float32)
    for name, indices in [("rows", rows), ("columns", columns)]:
        np.save(workspace.folder / f"{name}.npy", indices.astype(np.uint64))
    np.save(workspace.folder / "values.npy", values)
    np.save(workspace.folder / "factor.npy", factor)
    # scipy keeps the width of the indices that it is given, and is faster with narrow ones.
    places = (rows.astype(np.int32), columns.astype(np.int32))
    csr_array = importlib.import_module("scipy.sparse").csr_array
    matrix = csr_array((values, places), shape=(SIDE, SIDE))
    operand = factor.ravel() if width == 1 else factor
    expected = matrix.astype(np.float64) @ operand
    worker = Worker("rok", [build_worker(workspace)], workspace.folder)
    check("rok", np.load(workspace.folder / "result.npy"), expected)
    check("scipy", matrix @ operand, expected)
    return [worker, Function("scipy", lambda: matrix @ operand)]
