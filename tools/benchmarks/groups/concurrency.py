"""Tasks against twins in Go, and `par` and threads against the same program on one core."""

import functools
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.contenders import Arguments, command, output_of
from benchmarks.groups.threads import ALONE, CORES
from benchmarks.model import BenchmarkError, Case, Contender
from benchmarks.workspace import PROGRAMS, Workspace

PEER = "Go"
SOURCES = PROGRAMS / "concurrency"

TWINS = {
    "sleepers": "100,000 sleeping tasks",
    "ping_pong": "channel ping-pong",
    "echo": "TCP echo on loopback",
}
SCALED = {
    "arithmetic": ("par::map on arithmetic", 1.8),
    "two_forests": ("binary trees on two threads", 1.5),
}


def cases(workspace: Workspace) -> Iterator[Case]:
    for stem, name in TWINS.items():
        prepare = functools.partial(against_go, workspace, stem)
        yield Case(name, prepare, {PEER: 0.8}, compares_memory=True)
    for stem, (name, gain) in SCALED.items():
        prepare = functools.partial(against_one_core, workspace, stem)
        yield Case(name, prepare, {ALONE: gain})


def on_cores(count: int, program: Path) -> Arguments:
    if len(CORES) < count:
        raise BenchmarkError("the concurrency group needs two cores")
    return ["taskset", "--cpu-list", ",".join(map(str, CORES[-count:])), program]


def against_go(workspace: Workspace, stem: str) -> list[Contender]:
    """The rok program must print what its twin does."""
    if shutil.which("go") is None:
        raise BenchmarkError("the concurrency group needs `go` on the PATH")
    program = workspace.build_rok(SOURCES / f"{stem}.rok")
    twin = workspace.folder / f"{stem}-go"
    output_of(["go", "build", "-o", twin, SOURCES / f"{stem}.go"])
    expected = output_of([twin])
    return [
        command("rok", on_cores(2, program), expected),
        command(PEER, on_cores(2, twin), expected),
    ]


def against_one_core(workspace: Workspace, stem: str) -> list[Contender]:
    program = workspace.build_rok(SOURCES / f"{stem}.rok")
    expected = output_of(on_cores(1, program))
    return [
        command("rok", on_cores(2, program), expected),
        command(ALONE, on_cores(1, program), expected),
    ]
