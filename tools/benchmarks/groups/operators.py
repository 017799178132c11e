"""The operators that models are made of, against the faster of PyTorch and jax.jit."""

import functools
import importlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks.arrays import (
    Array,
    Inputs,
    check,
    jax_contender,
    load_jax,
    random_inputs,
    rok_contender,
)
from benchmarks.contenders import Function
from benchmarks.model import Case, Contender
from benchmarks.operators import OPERATORS, Operator
from benchmarks.workspace import PROGRAMS, Workspace


def cases(workspace: Workspace) -> Iterator[Case]:
    for operator in OPERATORS:
        yield Case(
            operator.name,
            functools.partial(prepare, workspace, operator),
            dict.fromkeys(["PyTorch", "jax.jit"], 0.9),
            keeps_fastest_peer=True,
        )


def make_inputs(operator: Operator) -> Inputs:
    dtype = np.float64 if operator.element == "f64" else np.float32
    inputs = dict(random_inputs(dtype, **operator.shapes))
    if operator.element in ("i8", "Bf16"):
        # Both types hold these exactly.
        dtype_of_whole = np.int8 if operator.element == "i8" else np.float32
        inputs = {
            name: (array * 20).round().astype(dtype_of_whole)
            for name, array in inputs.items()
        }
    if "ids" in inputs:
        rows = len(next(iter(inputs.values())))
        inputs["ids"] = (np.abs(inputs["ids"]) * 1e6).astype(np.uint64) % rows
    return inputs


def function_of(expression: str, inputs: Inputs, **modules: Any) -> Callable[..., Any]:
    function: Callable[..., Any] = eval(
        f"lambda {', '.join(inputs)}: {expression}", modules
    )
    return function


def torch_contender(operator: Operator, inputs: Inputs) -> tuple[Function, Array]:
    """Also gives the result in double precision."""
    torch = importlib.import_module("torch")
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    compute = function_of(
        operator.torch, inputs, t=torch, xp=torch, F=torch.nn.functional
    )

    def tensor_of(name: str) -> Any:
        tensor = torch.tensor(inputs[name])
        if name == "hwcf":
            tensor = tensor.permute(3, 0, 1, 2).contiguous().permute(0, 3, 1, 2)
        is_bfloat = operator.element == "Bf16"
        return (
            tensor.long()
            if name == "ids"
            else tensor.bfloat16()
            if is_bfloat
            else tensor
        )

    arguments = [tensor_of(name) for name in inputs]
    exact = [each if each.dtype == torch.long else each.double() for each in arguments]
    expected: Array = compute(*exact).numpy()
    # PyTorch rounds a product of `bf16` to that type.
    tolerance = 1e-2 if operator.element == "Bf16" else 1e-4
    check("PyTorch", compute(*arguments).double().numpy(), expected, tolerance)
    return Function("PyTorch", lambda: compute(*arguments)), expected


def prepare(workspace: Workspace, operator: Operator) -> list[Contender]:
    inputs, jax = make_inputs(operator), load_jax()
    jax.config.update("jax_enable_x64", operator.element == "f64")
    pytorch, expected = torch_contender(operator, inputs)
    with_jax = function_of(
        operator.jax or operator.torch,
        inputs,
        xp=jax.numpy,
        jnp=jax.numpy,
        lax=jax.lax,
        nn=jax.nn,
    )
    if operator.element == "Bf16":
        inputs = {
            name: array.astype(jax.numpy.bfloat16) for name, array in inputs.items()
        }
    bare = PROGRAMS / "bare_operators.rok"
    definitions = bare.read_text() if "bare hatch" in operator.name else ""
    return [
        rok_contender(
            workspace, inputs, operator.rok, expected, operator.is_dynamic, definitions
        ),
        pytorch,
        jax_contender(inputs, with_jax, expected),
    ]
