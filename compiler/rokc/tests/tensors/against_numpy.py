"""Checks the calls of the `tensor` package against numpy, at -O0 and -O2.

usage: against_numpy.py ROKC [WORD]

Each call has random ranks, extents, element types and `Dyn` axes, and stands in plain code, in code that is generic
over extents, or in code that is generic over whole shapes. ROK_SEED is the first seed, and further ones are tried for
ROK_SECONDS. Without that, only a sample of the calls is optimized, which is slow. WORD picks the calls that hold it.
"""

import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from calls import CALLS, Array, Draw

PRELUDE = """use tensor::{CastTo, Dyn, Extent, F16, Shape, Tensor, attention, einsum, stack};

fn make<T, const S: Shape>(values: List<f64>, shape: [usize; S::RANK]) -> Tensor<T, S> where f64: CastTo<T> {
    Tensor::<f64, (Dyn,)>::from_list(values, [values.len()]).cast::<T>().reshape::<S>(shape)
}

fn show<T: CastTo<f64>, const S: Shape>(result: Tensor<T, S>) {
    println(f"[{result.shape():?}, {result.flatten().cast::<f64>().to_list():?}]");
}
"""


def element(array: Array) -> str:
    named = {"Q": "usize", "?": "bool"}
    return named.get(array.dtype.char) or f"{array.dtype.kind}{8 * array.itemsize}"


def spelt(extents: list[str]) -> str:
    return f"({', '.join(extents)}{',' * (len(extents) == 1)})"


def function(
    number: int, draw: Draw, text: str, operands: list[Array], result: Any
) -> tuple[str, str]:
    """A function that shows the call, and the statement that calls it."""
    dynamic_share, style = (
        draw.choice([0, 0, 0.5, 1]),
        draw.choice(["plain", "plain", "extents", "shapes"]),
    )
    if style == "extents" and "conv2d" in text:
        # Unrelated parameters do not say that the channels are a multiple of the groups.
        style = "shapes"
    generics, parameters, arguments = {}, [], []
    for name, operand in zip("abc", operands, strict=False):
        is_dynamic = [draw.random() < dynamic_share for _ in operand.shape]
        extents = [
            "Dyn" if dynamic else str(n)
            for n, dynamic in zip(operand.shape, is_dynamic, strict=True)
        ]
        values = operand.astype(float).ravel().tolist()
        arguments.append(
            f"make::<{element(operand)}, {spelt(extents)}>({values}, {list(operand.shape)})"
        )
        shape = spelt(extents)
        if style == "shapes":
            shape = name.upper()
            generics[shape] = "Shape"
        elif style == "extents":
            names = [extent if extent == "Dyn" else f"N{extent}" for extent in extents]
            generics |= {name: "Extent" for name in names if name != "Dyn"}
            shape = spelt(names)
        parameters.append(f"{name}: Tensor<{element(operand)}, {shape}>")
    if is_scalar(text):
        text = f"Tensor::<_, ()>::full({text})"
    elif dynamic_share == 0 and not any(
        word in text for word in ["unique", "filter", "nonzero", "slice_along"]
    ):
        text = (
            f"{{ let typed: Tensor<_, {tuple(np.shape(result))}> = {text}; typed }}"
            if style == "plain"
            else text
        )
    header = ", ".join(f"const {name}: {kind}" for name, kind in generics.items())
    signature = (
        f"call{number}{f'<{header}>' if header else ''}({', '.join(parameters)})"
    )
    return (
        f"#[inline(never)]\nfn {signature} {{ show({text}); }}\n",
        f"    call{number}({', '.join(arguments)});\n",
    )


def is_scalar(text: str) -> bool:
    return (
        re.search(
            r"\.(sum|(arg)?(max|min)|mean|var|std|count|cross_entropy)\(b?\)$", text
        )
        is not None
    )


def agrees(line: str, expected: Any) -> bool:
    shape, values = json.loads(line.replace("inf", "Infinity"))
    wanted = np.asarray(expected, float)
    return tuple(shape) == wanted.shape and np.allclose(
        values, wanted.ravel(), rtol=2e-5, atol=2e-5, equal_nan=True
    )


def check(
    rokc: str, level: str, seed: int, is_wanted: Callable[[int, str], bool]
) -> None:
    draw = Draw(seed)
    drawn = [
        (made, function(number, draw, *made))
        for number, made in enumerate([make(draw) for make in CALLS])
    ]
    calls = [
        (made[2], source)
        for number, (made, source) in enumerate(drawn)
        if is_wanted(number, made[0])
    ]
    definitions, statements = (
        "".join(source[part] for _, source in calls) for part in range(2)
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.rok").write_text(
            f"{PRELUDE}\n{definitions}\nfn main() {{\n{statements}}}\n"
        )
        command = [rokc, "run", "--quiet", level, "main.rok"]
        run = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, check=False
        )
    lines, where = run.stdout.splitlines(), f"seed {seed}, {level}"
    for (expected, source), line in zip(calls, lines, strict=False):
        if not agrees(line, expected):
            sys.exit(
                f"{where}:\n{''.join(source)}gives {line}\nnumpy: {np.asarray(expected).tolist()}"
            )
    if run.returncode != 0 or len(lines) != len(calls):
        running = "".join(calls[len(lines)][1]) if 0 < len(lines) < len(calls) else ""
        sys.exit(f"{where}: exit code {run.returncode}\n{running}{run.stderr}")
    print(f"{where}: {len(calls)} calls agree", flush=True)


def main() -> None:
    warnings.simplefilter("ignore", RuntimeWarning)
    rokc, word = sys.argv[1], "".join(sys.argv[2:3])
    first, seconds = (
        int(os.environ.get("ROK_SEED", "0")),
        float(os.environ.get("ROK_SECONDS", "0")),
    )
    end, step = time.monotonic() + seconds, 1 if seconds or word else 5
    for seed in itertools.count(first):
        check(rokc, "-O0", seed, lambda _, text: word in text)
        check(
            rokc, "-O2", seed, lambda number, text: word in text and number % step == 0
        )
        if time.monotonic() >= end:
            return


if __name__ == "__main__":
    main()
