"""Ordinary rok programs, against twins in C. Both are built for the portable baseline."""

import functools
from collections.abc import Iterator

from benchmarks.contenders import command, output_of
from benchmarks.model import Case, Contender
from benchmarks.workspace import PROGRAMS, Workspace

PEER = "clang -O2"
SLOWEST_RATIO = 1 / 1.5

TWINS = {
    "nbody": "float structs (n-body)",
    "indexing": "list indexing",
    "closures": "closures and iterator chains",
    "trees": "small objects (binary trees)",
    "words": "strings and Dict",
    "throwing": "throws on a hot path",
}


def cases(workspace: Workspace) -> Iterator[Case]:
    for stem, name in TWINS.items():
        yield Case(
            name,
            functools.partial(prepare, workspace, stem),
            {PEER: round(SLOWEST_RATIO, 2)},
        )


def prepare(workspace: Workspace, stem: str) -> list[Contender]:
    """The rok program must print what its twin does."""
    source = PROGRAMS / "language" / stem
    program, twin = (workspace.folder / f"{stem}-{side}" for side in ("rok", "c"))
    options = ["--release", "-q", "--target-dir", str(workspace.folder / "target")]
    output_of([workspace.rokc, "build", *options, "-o", program, f"{source}.rok"])
    output_of(["clang-22", "-O2", "-o", twin, f"{source}.c", "-lm"])
    expected = output_of([twin])
    return [command("rok", [program], expected), command(PEER, [twin], expected)]
