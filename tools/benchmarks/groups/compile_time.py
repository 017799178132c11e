"""The compiler's own speed: against clang and rustc, and against itself on a tenth of the input."""

import functools
from collections.abc import Iterator

from benchmarks import generated
from benchmarks.contenders import Arguments, command
from benchmarks.model import Case, Contender
from benchmarks.workspace import Workspace

CLANG = "clang -O2"
RUSTC = "rustc --emit=metadata"
TENTH = "a tenth of it"
LINES = 100_000
COUNT = 10_000


def cases(workspace: Workspace) -> Iterator[Case]:
    yield Case(
        "hello world, build --release",
        functools.partial(hello, workspace),
        {CLANG: round(1 / 1.5, 2)},
    )
    yield Case(
        f"{LINES:,} lines, check", functools.partial(large_check, workspace), {RUSTC: 3}
    )
    for direction in generated.DIRECTIONS:
        for action in ("check", "build"):
            prepare = functools.partial(scaling, workspace, direction, action)
            yield Case(
                f"{COUNT:,} {direction}, {action}",
                prepare,
                {TENTH: round(1 / 12, 3)},
                compares_memory=True,
            )


def hello(workspace: Workspace) -> list[Contender]:
    rok = workspace.write("hello.rok", 'fn main() { println("hello"); }\n')
    c = workspace.write(
        "hello.c", '#include <stdio.h>\nint main(void) { puts("hello"); }\n'
    )
    output = workspace.folder / "hello"
    return [
        command("rok", [workspace.rokc, "build", "--release", "-o", output, rok]),
        command(CLANG, ["clang-22", "-O2", "-o", output, c]),
    ]


def large_check(workspace: Workspace) -> list[Contender]:
    rok = workspace.write("large.rok", generated.twin(generated.ROK, LINES))
    rust = workspace.write("large.rs", generated.twin(generated.RUST, LINES))
    return [
        command("rok", [workspace.rokc, "check", rok]),
        command(
            RUSTC, ["rustc", "--emit=metadata", "--out-dir", workspace.folder, rust]
        ),
    ]


def scaling(workspace: Workspace, direction: str, action: str) -> list[Contender]:
    def contender(name: str, count: int) -> Contender:
        files = generated.DIRECTIONS[direction](count)
        folder = workspace.write_all(f"{direction}-{count}", files)
        arguments: Arguments = [
            workspace.rokc,
            action,
            "-o",
            folder / "program",
            folder / "main.rok",
        ]
        return command(name, arguments)

    return [contender("rok", COUNT), contender(TENTH, COUNT // 10)]
