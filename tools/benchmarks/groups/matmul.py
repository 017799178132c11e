"""Matrix products, against OpenBLAS."""

import functools
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.arrays import (
    ROK_TYPES,
    Array,
    Inputs,
    check,
    random_inputs,
    rok_contender,
)
from benchmarks.contenders import Worker
from benchmarks.model import BenchmarkError, Case, Contender
from benchmarks.workspace import PROGRAMS, Workspace

PEER = "OpenBLAS"


@dataclass(frozen=True)
class Product:
    """An `m` by `k` matrix times a `k` by `n` one, or times a vector where `n` is 0."""

    m: int
    n: int
    k: int
    target: float = 0.85
    element: str = "float32"
    batch: int = 1
    transposed: str = ""

    @property
    def name(self) -> str:
        shape = (
            f"{self.m}x{self.k} by {self.k}x{self.n}"
            if self.n
            else f"{self.m}x{self.k} by vector"
        )
        notes = [f"batch of {self.batch}"] * (self.batch > 1) + [
            f"{side} transposed" for side in self.transposed
        ]
        return ", ".join([f"{ROK_TYPES[self.element]} {shape}", *notes])

    def inputs(self) -> Inputs:
        outer = (self.batch,) if self.batch > 1 else ()
        a = (self.k, self.m) if "a" in self.transposed else (self.m, self.k)
        b = (
            (self.n, self.k)
            if "b" in self.transposed
            else (self.k, self.n)
            if self.n
            else (self.k,)
        )
        return random_inputs(self.element, a=outer + a, b=outer + b)

    def expression(self) -> str:
        a, b = (
            f"{side}.transpose()" if side in self.transposed else side for side in "ab"
        )
        return f"{a}.matmul({b})" if self.n else "a.matvec(b)"

    def expected(self, inputs: Inputs) -> Array:
        a, b = (
            array.T if side in self.transposed else array
            for side, array in inputs.items()
        )
        return np.asarray(a.astype(np.float64) @ b.astype(np.float64))


PRODUCTS = [
    *(Product(size, size, size) for size in (128, 256, 512, 1024)),
    Product(127, 131, 129),
    Product(509, 251, 383),
    Product(1024, 16, 1024),
    Product(16, 1024, 1024),
    Product(1024, 1024, 16),
    Product(1000, 10, 784),
    Product(512, 512, 512, element="float64"),
    Product(512, 512, 512, transposed="a"),
    Product(512, 512, 512, transposed="b"),
    Product(128, 128, 128, batch=16),
    *(Product(size, 0, size, target=0.8) for size in (256, 1024)),
]

# Apart from the rest, as these mostly measure what a call of OpenBLAS costs beside code made for one shape.
TINY_PRODUCTS = [
    Product(size, size, size, target=0.8) for size in (4, 8, 13, 16, 17, 25, 32)
]


def cases(workspace: Workspace) -> Iterator[Case]:
    return cases_of(PRODUCTS, workspace)


def tiny_cases(workspace: Workspace) -> Iterator[Case]:
    return cases_of(TINY_PRODUCTS, workspace)


def cases_of(products: list[Product], workspace: Workspace) -> Iterator[Case]:
    for product in products:
        operations = 2 * product.batch * product.m * max(product.n, 1) * product.k
        yield Case(
            product.name,
            functools.partial(prepare, workspace, product),
            {PEER: product.target},
            operations,
        )


def prepare(workspace: Workspace, product: Product) -> list[Contender]:
    inputs = product.inputs()
    expected = product.expected(inputs)
    rok = rok_contender(workspace, inputs, product.expression(), expected)
    return [rok, openblas(workspace, product, inputs, expected)]


def openblas(
    workspace: Workspace, product: Product, inputs: Inputs, expected: Array
) -> Worker:
    libraries = Path(np.__file__).parent.parent / "numpy.libs"
    library = next(libraries.glob("libscipy_openblas64_*.so"), None)
    if library is None:
        raise BenchmarkError(f"numpy has no OpenBLAS in {libraries}")
    executable = workspace.build_c(
        PROGRAMS / "openblas.c", library, f"-Wl,-rpath,{libraries}"
    )
    for name, array in inputs.items():
        array.tofile(workspace.folder / f"{name}.bin")
    sizes = [inputs["a"].itemsize, product.batch, product.m, product.n, product.k]
    flags = [int(side in product.transposed) for side in "ab"]
    worker = Worker(PEER, [executable, *map(str, sizes + flags)], workspace.folder)
    check(
        PEER,
        np.fromfile(workspace.folder / "result.bin", dtype=product.element),
        expected,
    )
    announce(worker.greeting)
    return worker


@functools.cache
def announce(configuration: str) -> None:
    """Shows once which kernel OpenBLAS chose."""
    print(f"peer: {configuration}", file=sys.stderr)
