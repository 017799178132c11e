"""The simd package, against the same loops in C with intrinsics."""

import functools
from collections.abc import Iterator

from benchmarks.contenders import Worker
from benchmarks.model import BenchmarkError, Case, Contender
from benchmarks.workspace import PROGRAMS, Workspace

PEER = "C intrinsics"

# The programs fill their inputs alike, and greet with their result.
DOT_LENGTH = 4099
SEARCH_LENGTH = 32_003
KERNELS = {
    "dot": (
        f"dot product, {DOT_LENGTH} f32",
        DOT_LENGTH,
        sum((i % 7) * (i % 5) for i in range(DOT_LENGTH)),
    ),
    "search": (f"byte search, {SEARCH_LENGTH} bytes", SEARCH_LENGTH, SEARCH_LENGTH - 2),
}


def cases(workspace: Workspace) -> Iterator[Case]:
    for kernel, (name, length, expected) in KERNELS.items():
        yield Case(
            name,
            functools.partial(prepare, workspace, [kernel, str(length)], expected),
            {PEER: 0.9},
        )


def prepare(
    workspace: Workspace, arguments: list[str], expected: int
) -> list[Contender]:
    workers = [
        Worker(
            "rok",
            [workspace.build_rok(PROGRAMS / "simd_kernels.rok"), *arguments],
            workspace.folder,
        ),
        Worker(
            PEER,
            [workspace.build_c(PROGRAMS / "simd_kernels.c"), *arguments],
            workspace.folder,
        ),
    ]
    for worker in workers:
        if worker.greeting != str(expected):
            raise BenchmarkError(
                f"{worker.name} gave {worker.greeting}, not {expected}"
            )
    return list(workers)
