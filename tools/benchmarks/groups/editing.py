"""The language server's answer to an edit in one body, against a check of the whole package."""

import functools
from collections.abc import Iterator

from benchmarks import generated
from benchmarks.contenders import command
from benchmarks.editor import Editor
from benchmarks.model import Case, Contender
from benchmarks.workspace import Workspace

FULL_CHECK = "rokc check"
LINES = 10_000
OP = """\
use rok::bare::mlir::__mlir_op;
pub fn sum(a: i32, b: i32) -> i32 { unsafe { __mlir_op::<"arith.addi", i32>(a, b) } }
"""


def cases(workspace: Workspace) -> Iterator[Case]:
    for name, files, extra in [
        ("in 20 files", 20, ""),
        ("in 20 files, with ops", 20, OP),
        ("in one file", 1, ""),
    ]:
        prepare = functools.partial(edit, workspace, files, extra)
        yield Case(f"one edit, {LINES:,} lines {name}", prepare, {FULL_CHECK: 10})


def edit(workspace: Workspace, count: int, extra: str) -> list[Contender]:
    module = generated.twin(generated.ROK, LINES // count).replace(
        "fn main() {}", extra
    )
    files = {f"src/m{n}.rok": module for n in range(count)}
    files["src/lib.rok"] = "".join(f"pub mod m{n};\n" for n in range(count))
    package = workspace.write_all(f"edited-{count}-{len(extra)}", files)
    return [
        Editor(workspace.rokc, package / "src/m0.rok", "y: 12 }", "y: true }"),
        command(FULL_CHECK, [workspace.rokc, "check", package]),
    ]
