"""The groups. To add one, write a module with a `cases` function and list it here."""

from collections.abc import Callable, Iterable

from benchmarks.groups import (
    compile_time,
    concurrency,
    editing,
    language,
    layers,
    matmul,
    models,
    operators,
    python,
    quant,
    shapes,
    simd,
    sparse,
    threads,
    training,
)
from benchmarks.model import Case
from benchmarks.workspace import Workspace

Group = Callable[[Workspace], Iterable[Case]]

GROUPS: dict[str, Group] = {
    "language": language.cases,
    "matmul": matmul.cases,
    "tiny-matmul": matmul.tiny_cases,
    "layers": layers.cases,
    "operators": operators.cases,
    "models": models.cases,
    "training": training.cases,
    "quant": quant.cases,
    "sparse": sparse.cases,
    "simd": simd.cases,
    "shapes": shapes.cases,
    "threads": threads.cases,
    "concurrency": concurrency.cases,
    "python": python.cases,
    "compile-time": compile_time.cases,
    "editing": editing.cases,
}

# They need Go, or gigabytes of peers and weights, so they run only when they are named.
HEAVY = ("operators", "models", "training", "quant", "concurrency")
