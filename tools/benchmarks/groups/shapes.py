"""The time to compile twenty shapes of matmul, against the time to compile one."""

import functools
import shutil
from collections.abc import Iterator

from benchmarks.contenders import Function, output_of
from benchmarks.model import BenchmarkError, Case, Contender
from benchmarks.workspace import Workspace

PEER = "one shape"

PRODUCT = """
#[inline(never)]
fn corner<const M: usize, const K: usize, const N: usize>() -> f32 {
    let left = black_box(Tensor::<f32, (M, K)>::ones());
    left.matmul(black_box(Tensor::<f32, (K, N)>::ones()))[(0, 0)]
}
"""


Shape = tuple[int, int, int]

LARGE = [(64 + 7 * step, 50 + 11 * step, 96 + 5 * step) for step in range(20)]
SMALL = [(4 + step, 5 + step, 6 + step) for step in range(20)]


def cases(workspace: Workspace) -> Iterator[Case]:
    for size, shapes in (("large", LARGE), ("small", SMALL)):
        yield Case(
            f"compiling twenty {size} matmul shapes",
            functools.partial(prepare, workspace, shapes),
            {PEER: 0.5},
        )


def prepare(workspace: Workspace, shapes: list[Shape]) -> list[Contender]:
    return [
        compilation(workspace, "rok", shapes),
        compilation(workspace, PEER, shapes[:1]),
    ]


def compilation(workspace: Workspace, name: str, shapes: list[Shape]) -> Function:
    count = len(shapes)
    total = " + ".join(f"corner::<{m}, {k}, {n}>()" for m, k, n in shapes)
    text = (
        f"use tensor::Tensor;\n{PRODUCT}\nfn main() {{ println(({total}) as i64); }}\n"
    )
    source = workspace.write(f"shapes{count}.rok", text)

    def build_afresh() -> None:
        shutil.rmtree(workspace.folder / "target", ignore_errors=True)
        (workspace.folder / f"{source.stem}-rok").unlink(missing_ok=True)
        workspace.build_rok(source)

    if output_of([workspace.build_rok(source)]).strip() != str(
        sum(k for _, k, _ in shapes)
    ):
        raise BenchmarkError(f"the program with {count} shapes gave a wrong result")
    return Function(name, build_afresh)
