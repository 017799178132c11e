"""Contenders that compute an array from arrays, and the check of their results."""

import importlib
from collections.abc import Callable, Mapping
from string import Template
from typing import Any

import numpy as np
import numpy.typing as npt

from benchmarks.contenders import Discounted, Function, Worker
from benchmarks.measure import fastest_turns
from benchmarks.model import BenchmarkError
from benchmarks.workspace import PROGRAMS, Workspace

Array = npt.NDArray[Any]
Inputs = Mapping[str, Array]

ROK_TYPES = {
    "float32": "f32",
    "float64": "f64",
    "bfloat16": "Bf16",
    "int8": "i8",
    "uint64": "usize",
}


def random_inputs(
    dtype: npt.DTypeLike = np.float32, /, **shapes: tuple[int, ...]
) -> Inputs:
    generator = np.random.default_rng(0)
    return {
        name: generator.standard_normal(shape).astype(dtype)
        for name, shape in shapes.items()
    }


def check(name: str, result: Array, expected: Array, share: float = 1e-4) -> None:
    """`expected` was computed in double precision. No error may exceed this share of its largest element."""
    tolerance = share * float(np.abs(expected).max())
    if result.size != expected.size or not np.allclose(
        result.ravel(), expected.ravel(), rtol=0, atol=tolerance
    ):
        raise BenchmarkError(f"{name} gave a wrong result")


def rok_type(array: Array, is_dynamic: bool) -> str:
    extents = [
        "Dyn" if is_dynamic and axis == 0 else str(extent)
        for axis, extent in enumerate(array.shape)
    ]
    return f"Tensor<{ROK_TYPES[array.dtype.name]}, ({', '.join(extents)},)>"


def rok_contender(
    workspace: Workspace,
    inputs: Inputs,
    expression: str,
    expected: Array,
    is_dynamic: bool = False,
    definitions: str = "",
    share: float = 1e-4,
) -> Worker:
    """Evaluates an expression of the tensor library, which names the inputs. Each result is newly allocated.

    If it is dynamic, the first extent of the first input is `Dyn`.
    """
    for name, array in inputs.items():
        np.save(workspace.folder / f"{name}.npy", array)
    types = {
        name: rok_type(array, is_dynamic and place == 0)
        for place, (name, array) in enumerate(inputs.items())
    }
    element = ROK_TYPES[next(iter(inputs.values())).dtype.name]
    source = Template((PROGRAMS / "tensor_worker.rok.in").read_text()).substitute(
        imports=", ".join(
            name for name in ("Bf16", "Dyn", "Tensor") if name in str(types)
        ),
        definitions=definitions,
        parameters=", ".join(f"{name}: {ty}" for name, ty in types.items()),
        expression=expression,
        loads="\n    ".join(
            f'let {name}: {ty} = try! Tensor::load_npy("{name}.npy");'
            for name, ty in types.items()
        ),
        arguments=", ".join(f"black_box({name})" for name in inputs),
        as_tensor=f"Tensor::<{element}, (1,)>::full(result)"
        if expected.ndim == 0
        else "result",
    )
    worker = Worker(
        "rok",
        [workspace.build_rok(workspace.write("worker.rok", source))],
        workspace.folder,
    )
    check("rok", np.load(workspace.folder / "result.npy"), expected, share)
    return worker


def numpy_contender(
    inputs: Inputs, compute: Callable[..., Array], expected: Array
) -> Function:
    check("numpy", np.asarray(compute(*inputs.values())), expected)
    return Function("numpy", lambda: compute(*inputs.values()))


def load_jax() -> Any:
    """Imported late, so that its threads start after the process is confined to one core."""
    jax = importlib.import_module("jax")
    # Handing each call to another thread only costs time on one core.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    return jax


def jax_contender(
    inputs: Inputs, compute: Callable[..., Any], expected: Array
) -> Function:
    jax = load_jax()
    compiled = jax.jit(compute)
    arguments = [jax.device_put(array) for array in inputs.values()]
    check("jax.jit", np.asarray(compiled(*arguments)), expected)
    # The same arguments and next to no work: what is left is Python's dispatch.
    idle = jax.jit(lambda *arrays: arrays[0].ravel()[0], keep_unused=True)
    dispatch = Function("dispatch", lambda: idle(*arguments).block_until_ready())
    return Discounted(
        "jax.jit",
        lambda: compiled(*arguments).block_until_ready(),
        fastest_turns([dispatch], rounds=5)[0],
    )
