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

ROK_TYPES = {"float32": "f32", "float64": "f64"}


def random_inputs(
    dtype: npt.DTypeLike = np.float32, /, **shapes: tuple[int, ...]
) -> Inputs:
    generator = np.random.default_rng(0)
    return {
        name: generator.standard_normal(shape).astype(dtype)
        for name, shape in shapes.items()
    }


def check(name: str, result: Array, expected: Array) -> None:
    """`expected` was computed in double precision."""
    tolerance = 1e-4 * float(np.abs(expected).max())
    if result.size != expected.size or not np.allclose(
        result.ravel(), expected.ravel(), rtol=0, atol=tolerance
    ):
        raise BenchmarkError(f"{name} gave a wrong result")


def rok_type(array: Array) -> str:
    return f"Tensor<{ROK_TYPES[array.dtype.name]}, {array.shape}>"


def rok_contender(
    workspace: Workspace, inputs: Inputs, expression: str, expected: Array
) -> Worker:
    """Evaluates an expression of the tensor library, which names the inputs. Each result is newly allocated."""
    for name, array in inputs.items():
        np.save(workspace.folder / f"{name}.npy", array)
    element = next(iter(inputs.values())).dtype
    is_scalar = expected.ndim == 0
    source = Template((PROGRAMS / "tensor_worker.rok.in").read_text()).substitute(
        parameters=", ".join(
            f"{name}: {rok_type(array)}" for name, array in inputs.items()
        ),
        result=ROK_TYPES[element.name]
        if is_scalar
        else rok_type(expected.astype(element)),
        expression=expression,
        loads="\n    ".join(
            f'let {name}: {rok_type(array)} = try! Tensor::load_npy("{name}.npy");'
            for name, array in inputs.items()
        ),
        arguments=", ".join(f"black_box({name})" for name in inputs),
        as_tensor=f"Tensor::<{ROK_TYPES[element.name]}, (1,)>::full(first)"
        if is_scalar
        else "first",
    )
    worker = Worker(
        "rok",
        [workspace.build_rok(workspace.write("worker.rok", source))],
        workspace.folder,
    )
    check("rok", np.load(workspace.folder / "result.npy"), expected)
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
