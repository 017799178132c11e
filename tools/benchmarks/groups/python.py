"""Python modules: a small call against a numpy ufunc, and a large one against the same kernel in a rok program."""

import functools
import importlib
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks.arrays import (
    Array,
    Inputs,
    check,
    random_inputs,
    rok_contender,
    rok_type,
)
from benchmarks.contenders import Function, output_of
from benchmarks.model import Case, Contender
from benchmarks.workspace import Workspace

UFUNC = "np.add"
PROGRAM = "a rok program"


def cases(workspace: Workspace) -> Iterator[Case]:
    yield Case("a + b of 8", functools.partial(small_call, workspace))
    layer = random_inputs(x=(256, 768), weight=(768, 768), bias=(768,))
    pair = random_inputs(a=(1024, 1024), b=(1024, 1024))
    product = layer["x"].astype(np.float64) @ layer["weight"].T + layer["bias"]
    for name, inputs, expression, expected in [
        ("dense", layer, "x.linear(weight, bias).relu()", np.maximum(product, 0)),
        ("add", pair, "a + b", pair["a"] + pair["b"]),
    ]:
        size = "x".join(map(str, expected.shape))
        prepare = functools.partial(
            large_call, workspace, name, inputs, expression, expected
        )
        yield Case(f"{expression} of {size}", prepare, {PROGRAM: 0.95})


def from_python(
    workspace: Workspace, name: str, inputs: Inputs, expression: str, expected: Array
) -> Function:
    parameters = ", ".join(
        f"{key}: {rok_type(array, False)}" for key, array in inputs.items()
    )
    source = f"use tensor::Tensor;\npub fn compute({parameters}) {{ {expression} }}\n"
    module = f"bench_{name}"
    library = workspace.folder / f"{module}.abi3.so"
    output_of(
        [
            *workspace.rok_command(workspace.write(f"{module}.rok", source), library),
            "--python",
        ]
    )
    sys.path.append(str(workspace.folder))
    importlib.invalidate_caches()
    compute: Callable[..., Any] = importlib.import_module(module).compute
    check("rok", compute(*inputs.values()), expected)
    return Function("rok", functools.partial(compute, *inputs.values()))


def small_call(workspace: Workspace) -> list[Contender]:
    inputs = random_inputs(a=(8,), b=(8,))
    return [
        from_python(workspace, "small", inputs, "a + b", inputs["a"] + inputs["b"]),
        Function(UFUNC, functools.partial(np.add, *inputs.values())),
    ]


def large_call(
    workspace: Workspace, name: str, inputs: Inputs, expression: str, expected: Array
) -> list[Contender]:
    program = rok_contender(workspace, inputs, expression, expected)
    program.name = PROGRAM
    return [from_python(workspace, name, inputs, expression, expected), program]
