"""Elementwise chains, reductions and the layers of neural networks, against the faster of jax.jit and numpy."""

import functools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.arrays import (
    Array,
    jax_contender,
    load_jax,
    numpy_contender,
    random_inputs,
    rok_contender,
)
from benchmarks.model import Case, Contender
from benchmarks.workspace import Workspace

MILLION = (1 << 20,)
SQUARE = (1024, 1024)


@dataclass(frozen=True)
class Kernel:
    name: str
    shapes: Mapping[str, tuple[int, ...]]
    rok: str
    # Both take a module like numpy, or jax itself, and then the inputs.
    with_numpy: Callable[..., Any]
    with_jax: Callable[..., Any] | None = None
    target: float = 1.0


def gelu(x: Array) -> Array:
    return np.asarray(0.5 * x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))))


def softmax(x: Array) -> Array:
    weights = np.exp(x - x.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def layer_norm(xp: Any, x: Any, gain: Any, bias: Any) -> Any:
    scale = 1 / xp.sqrt(x.var(axis=-1, keepdims=True) + 1e-5)
    return (x - x.mean(axis=-1, keepdims=True)) * scale * gain + bias


def convolve(image: Array, weights: Array) -> Array:
    windows = np.lib.stride_tricks.sliding_window_view(
        image, weights.shape[:2], axis=(1, 2)
    )
    return np.asarray(np.einsum("bhwcyx,yxcf->bhwf", windows, weights, optimize=True))


KERNELS = [
    Kernel(
        "dense layer, 256x512 by 512x512, with GELU",
        {"x": (256, 512), "weights": (512, 512), "bias": (512,)},
        "(x.matmul(weights) + bias).gelu()",
        lambda _, x, weights, bias: gelu(x @ weights + bias),
        lambda jax, x, weights, bias: jax.nn.gelu(
            x @ weights + bias, approximate=False
        ),
    ),
    Kernel(
        "five elementwise calls, 1M",
        {"a": MILLION, "b": MILLION},
        "((a * b + 0.5).tanh() - a).abs()",
        lambda xp, a, b: xp.abs(xp.tanh(a * b + 0.5) - a),
    ),
    Kernel(
        "softmax, 1024x1024",
        {"x": SQUARE},
        "x.softmax()",
        lambda _, x: softmax(x),
        lambda jax, x: jax.nn.softmax(x),
    ),
    Kernel(
        "layer norm, 1024x1024",
        {"x": SQUARE, "gain": (1024,), "bias": (1024,)},
        "x.layer_norm(gain, bias)",
        layer_norm,
    ),
    Kernel("sum, 1M", {"x": MILLION}, "x.sum()", lambda xp, x: xp.sum(x)),
    Kernel(
        "dot, 1M",
        {"a": MILLION, "b": MILLION},
        "a.dot(b)",
        lambda xp, a, b: xp.dot(a, b),
    ),
    Kernel(
        "3x3 convolution, 56x56, 64 channels",
        {"image": (1, 58, 58, 64), "weights": (3, 3, 64, 64)},
        "image.conv2d::<1>(weights)",
        lambda _, image, weights: convolve(image, weights),
        lambda jax, image, weights: jax.lax.conv_general_dilated(
            image, weights, (1, 1), "VALID", dimension_numbers=("NHWC", "HWIO", "NHWC")
        ),
        target=0.7,
    ),
]


def cases(workspace: Workspace) -> Iterator[Case]:
    for kernel in KERNELS:
        yield Case(
            kernel.name,
            functools.partial(prepare, workspace, kernel),
            dict.fromkeys(["jax.jit", "numpy"], kernel.target),
            keeps_fastest_peer=True,
        )


def prepare(workspace: Workspace, kernel: Kernel) -> list[Contender]:
    jax = load_jax()
    inputs = random_inputs(**kernel.shapes)
    expected = np.asarray(
        kernel.with_numpy(np, *(array.astype(np.float64) for array in inputs.values()))
    )
    with_jax = (
        functools.partial(kernel.with_jax, jax)
        if kernel.with_jax
        else functools.partial(kernel.with_numpy, jax.numpy)
    )
    return [
        rok_contender(workspace, inputs, kernel.rok, expected),
        jax_contender(inputs, with_jax, expected),
        numpy_contender(inputs, functools.partial(kernel.with_numpy, np), expected),
    ]
