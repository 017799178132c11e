"""Runs `examples/classify`, the argument, on a narrow random ResNet, against numpy."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from weights import Array, RandomWeights

MEAN, DEVIATION = [0.5, 0.4, 0.3], [0.2, 0.25, 0.3]
weight = RandomWeights("F32")


def windows(x: Array, size: int, stride: int, border: float) -> Any:
    """The axes are channel, row and column."""
    padded = np.pad(
        x, [(0, 0), (size // 2,) * 2, (size // 2,) * 2], constant_values=border
    )
    return sliding_window_view(padded, (1, size, size))[:, ::stride, ::stride, 0]


def convolve(
    x: Array, name: str, norm: str, outputs: int, size: int, stride: int
) -> Any:
    kernel = weight(
        f"{name}.weight", outputs, len(x), size, size, scale=1 / size / np.sqrt(len(x))
    )
    y = np.einsum("chwij,ocij->hwo", windows(x, size, stride, 0), kernel)
    variance = weight(f"{norm}.running_var", outputs, center=1, scale=0.1)
    y = (y - weight(f"{norm}.running_mean", outputs, scale=0.1)) / np.sqrt(
        variance + 1e-5
    )
    y = y * weight(f"{norm}.weight", outputs, center=1, scale=0.1) + weight(
        f"{norm}.bias", outputs, scale=0.1
    )
    return y.transpose(2, 0, 1)


def probabilities(image: Array) -> Any:
    x = windows(convolve(image, "conv1", "bn1", 4, 7, 2).clip(0), 3, 2, -np.inf).max(
        (3, 4)
    )
    for stage in range(1, 5):
        for block in range(2):
            name, width = f"layer{stage}.{block}", 1 + 3 * stage
            stride = 2 if stage > 1 and block == 0 else 1
            y = convolve(x, f"{name}.conv1", f"{name}.bn1", width, 3, stride).clip(0)
            y = convolve(y, f"{name}.conv2", f"{name}.bn2", width, 3, 1)
            if stride == 2:
                x = convolve(
                    x, f"{name}.downsample.0", f"{name}.downsample.1", width, 1, 2
                )
            x = (x + y).clip(0)
    shares = np.exp(
        weight("fc.weight", 20, len(x), scale=0.1) @ x.mean((1, 2))
        + weight("fc.bias", 20)
    )
    return shares / shares.sum()


pixels = np.random.default_rng(3).integers(0, 256, (70, 45, 3), np.uint8)
planes = ((pixels / 255 - MEAN) / DEVIATION).transpose(2, 0, 1).astype(np.float32)
expected = probabilities(planes)
weight.save(
    Path("model"),
    {"architecture": "resnet18", "pretrained_cfg": {"mean": MEAN, "std": DEVIATION}},
)
command = [sys.argv[1], "model", "image.npy"]
for image in (pixels, planes, planes[None]):
    np.save("image.npy", image)
    printed = np.loadtxt(subprocess.check_output(command, text=True).splitlines())
    best = np.argsort(-expected)[:5]
    assert list(printed[:, 0]) == list(best), (printed, best)
    np.testing.assert_allclose(printed[:, 1], expected[best], atol=1e-4)

np.save("image.npy", planes[0])
refused = subprocess.run(command, capture_output=True, text=True, check=False)
assert refused.returncode == 1 and "(70, 45)" in refused.stderr, refused
