"""Checks `vjp` and `jvp` of each differentiable function of `tensor` against PyTorch.

usage: against_torch.py ROKC [--flags FLAGS] [--dynamic] [WORD ...]

With `--dynamic`, the first axis of each operand is `Dyn`. A word picks the calls whose text holds it.
"""

import argparse
import math
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch  # type: ignore[import-not-found]
from torch.nn import functional  # type: ignore[import-not-found]

CALLS_PER_PROGRAM = 12

PRELUDE = """
use autodiff::{jvp, vjp};
use tensor::{Bf16, Dyn, F16, Shape, Tensor, attention, einsum, stack};

fn wave<const S: Shape>(start: f64, shape: [usize; S::RANK]) -> Tensor<f64, S> {
    Tensor::<f64, S>::arange(start, 0.37, shape).map(|x| 0.55 + 0.4 * (x * x).sin())
}

fn like<const S: Shape>(start: f64, t: Tensor<f64, S>) -> Tensor<f64, S> { wave::<S>(start, t.shape()) }

fn one(x: f64) -> Tensor<f64, ()> { Tensor::<f64, ()>::full(x) }

fn places<const S: Shape>(list: List<usize>) -> Tensor<usize, S> { Tensor::<usize, S>::from_list(list) }

fn show<const S: Shape>(t: Tensor<f64, S>) { println(f"{t.to_list():?}"); }
"""


class Call(NamedTuple):
    rok: str
    torch: Callable[..., Any]
    shapes: tuple[tuple[int, ...], ...] = ((3, 4),)


def nchw(image: Any) -> Any:
    return image.permute(0, 3, 1, 2)


def nhwc(image: Any) -> Any:
    return image.permute(0, 2, 3, 1)


def convolved(image: Any, weights: Any, *options: int) -> Any:
    return nhwc(
        functional.conv2d(nchw(image), weights.permute(3, 2, 0, 1), None, *options)
    )


def rotated(x: Any) -> Any:
    half = x.shape[-1] // 2
    frequencies = 10000.0 ** (-torch.arange(half, dtype=x.dtype) / half)
    angles = (torch.arange(x.shape[-2], dtype=x.dtype)[:, None] + 2) * frequencies
    first, second = x[..., :half], x[..., half:]
    turned = [
        first * angles.cos() - second * angles.sin(),
        second * angles.cos() + first * angles.sin(),
    ]
    return torch.cat(turned, -1)


def attended(queries: Any, keys: Any, values: Any, is_causal: bool) -> Any:
    scores = queries @ keys.transpose(-1, -2) / math.sqrt(queries.shape[-1])
    hidden = torch.ones(scores.shape[-2:], dtype=torch.bool).triu(1) & is_causal
    return scores.masked_fill(hidden, -math.inf).softmax(-1) @ values


def changed(tensor: Any, where: Any, value: Any) -> Any:
    copy = tensor.clone()
    copy[where] = value
    return copy


SAME_NAMES = "exp tanh erf sqrt sin cos floor ceil round trunc tan asin acos atan sinh cosh asinh atanh log2 log10"
SAME_NAMES += " square sigmoid sign flatten tril triu"
PAIR, ROW, IMAGE = ((3, 4), (3, 4)), ((3, 4), (4,)), (2, 6, 5, 4)

CALLS = [
    *(Call(f"a.{name}()", getattr(torch, name)) for name in SAME_NAMES.split()),
    Call(
        "a.ln() + a.exp_m1() * a.ln_1p() + a.recip()",
        lambda a: a.log() + a.expm1() * a.log1p() + 1 / a,
    ),
    Call("(a + 1.0).acosh() + a.pow(2.5)", lambda a: (a + 1).acosh() + a**2.5),
    Call(
        "(a - 0.5).abs() + (a - 0.5).relu()",
        lambda a: (a - 0.5).abs() + (a - 0.5).relu(),
    ),
    Call(
        "(a - a.round() * a).abs() + (a - a.round() * a).relu()",
        lambda a: 2 * (a - a.round() * a).relu(),
    ),
    Call("a.clamp(0.3, 0.8)", lambda a: a.clamp(0.3, 0.8)),
    Call("a.silu() + a.gelu()", lambda a: functional.silu(a) + functional.gelu(a)),
    Call("a.gelu_tanh()", lambda a: functional.gelu(a, approximate="tanh")),
    Call("2.0 / a - a / 3.0 + (1.0 - a) * -a", lambda a: 2 / a - a / 3 + (1 - a) * -a),
    Call("a * b + a / b - b", lambda a, b: a * b + a / b - b, PAIR),
    Call("a * b - b", lambda a, b: a * b - b, ROW),
    Call("a / b", torch.div, ((3, 1, 2), (4, 1))),
    Call("a * b", torch.mul, ((1, 4), (3, 4))),
    Call("a * b.sum()", lambda a, b: a * b.sum(), ROW),
    Call(
        "(3.0 * a) % b + (3.0 * a) %% b",
        lambda a, b: (3 * a).fmod(b) + (3 * a).remainder(b),
        PAIR,
    ),
    Call(
        "a.maximum(b) * a.minimum(b) + a.maximum(a)",
        lambda a, b: a.maximum(b) * a.minimum(b) + a,
        PAIR,
    ),
    Call(
        "a.power(b) + a.atan2(b) + a.hypot(b)",
        lambda a, b: a**b + a.atan2(b) + a.hypot(b),
        PAIR,
    ),
    Call(
        "a.copysign(b - 0.5) + a.ln_add_exp(b)",
        lambda a, b: a.copysign(b - 0.5) + a.logaddexp(b),
        PAIR,
    ),
    Call("(a .< b).select(a * a, b)", lambda a, b: torch.where(a < b, a * a, b), PAIR),
    Call("a.masked_fill(a .< 0.5, 2.0)", lambda a: a.masked_fill(a < 0.5, 2.0)),
    Call(
        "a.zip(b, |x, y| if x < y { x * y } else { x.sin() })",
        lambda a, b: (a * b).where(a < b, a.sin()),
        ROW,
    ),
    Call("a.cast::<f32>().cast::<f64>()", lambda a: a.float().double()),
    Call("a.cast::<Bf16>().cast::<f64>()", lambda a: a.bfloat16().double()),
    Call("a.cast::<F16>().cast::<f64>()", lambda a: a.half().double()),
    Call(
        "one(a.sum() * a.mean() + a.product())", lambda a: a.sum() * a.mean() + a.prod()
    ),
    Call(
        "one(a.max() * a.min() + a.var() + a.std(1))",
        lambda a: a.max() * a.min() + a.var(correction=0) + a.std(),
    ),
    Call(
        "one(a.clamp(0.0, 0.5).max() + (a - a).max() + a.reduce(0.0, |s, x| s * 0.5 + x * x))",
        lambda a: (a.flatten() ** 2 * 0.5 ** torch.arange(11, -1, -1)).sum() + 0.5,
    ),
    Call("a.sum_along::<0>() * a.mean_along::<0>()", lambda a: a.sum(0) * a.mean(0)),
    Call("a.max_along::<1>() * a.min_along::<1>()", lambda a: a.amax(1) * a.amin(1)),
    Call(
        "a.repeat::<1, 2>().max_along::<1>()",
        lambda a: a.repeat_interleave(2, 1).amax(1),
    ),
    Call("a.product_along::<1>()", lambda a: a.prod(1)),
    Call(
        "a.var_along::<1>() + a.std_along::<1>(1)",
        lambda a: a.var(1, correction=0) + a.std(1),
    ),
    Call("a * (a.argmax() as f64)", lambda a: a * a.argmax()),
    Call("a.cumsum::<1>() + a.cumprod::<0>()", lambda a: a.cumsum(1) + a.cumprod(0)),
    Call("a.diff::<1>()", lambda a: a.diff(dim=1)),
    Call("a.sort::<1>()", lambda a: a.sort(1).values),
    Call("a.top_k::<2>().0", lambda a: a.topk(2).values),
    Call("a.filter(a .> 0.5)", lambda a: a[a > 0.5]),
    Call("a.unique().values", lambda a: a.flatten().sort().values),
    Call("a.flip::<1>() + a.roll::<0>(1)", lambda a: a.flip(1) + a.roll(1, 0)),
    Call("a.tile::<0, 2>()", lambda a: a.tile(2, 1)),
    Call(
        "a.take::<0>(places::<(2, 2)>([2, 0, 2, 2]))",
        lambda a: a[torch.tensor([[2, 0], [2, 2]])],
    ),
    Call(
        "a.take_along::<1>(places::<(3, 1)>([3, 0, 1]))",
        lambda a: a.gather(1, torch.tensor([[3], [0], [1]])),
    ),
    Call("a.reshape::<(2, 6)>().transpose()", lambda a: a.reshape(2, 6).T),
    Call("a.permute::<(2, 0, 1)>()", lambda a: a.permute(2, 0, 1), ((2, 3, 4),)),
    Call("a.unsqueeze::<1>().squeeze::<1>()", lambda a: a + 0),
    Call("a.broadcast::<(2, 3, 4)>()", lambda a: a.expand(2, 3, 4), ((3, 1),)),
    Call(
        "a.slice::<(2, 2)>([1, 1]) * a.rows(0..2).slice_along::<1>(2..4)",
        lambda a: a[1:, 1:3] * a[:2, 2:],
    ),
    Call("a.row(1) * a.at_along::<1>(2).sum()", lambda a: a[1] * a[:, 2].sum()),
    Call("a.split::<1, 2>()[0] * a.split::<1, 2>()[1]", lambda a: a[:, :2] * a[:, 2:]),
    Call(
        "a.unstack::<0>().iter().fold(a.row(0), |p, row| p * row)",
        lambda a: a.prod(0) * a[0],
    ),
    Call(
        "a.with([1, 2], a[(0, 0)] * a[(2, 3)])",
        lambda a: changed(a, (1, 2), a[0, 0] * a[2, 3]),
    ),
    Call(
        "a.with_slice([1, 1], b)",
        lambda a, b: changed(a, (slice(1, 3), slice(1, 3)), b),
        ((3, 4), (2, 2)),
    ),
    Call("a.concat::<0>(b * b)", lambda a, b: torch.cat([a, b * b]), ((3, 4), (2, 4))),
    Call("a.concat::<1>(b)", lambda a, b: torch.cat([a, b], 1), ((3, 4), (3, 2))),
    Call("stack::<1>([a, b, a])", lambda a, b: torch.stack([a, b, a], 1), PAIR),
    Call("a.full_like(a.sum()) * a", lambda a: a.sum() * a),
    Call(
        "Tensor::<f64, (4, 3)>::from_fn(|at| a[(at[1], at[0])] * a[(0, 0)])",
        lambda a: a.T * a[0, 0],
    ),
    Call(
        "Tensor::<f64, (12,)>::from_list(a.to_list().map(|x| x * x))",
        lambda a: (a * a).flatten(),
    ),
    Call("one(a.as_slice().iter().fold(1.0, |p, x| p * x))", torch.prod),
    Call(
        "Tensor::<f64, (5,)>::arange(a[0], a[1])",
        lambda a: a[0] + a[1] * torch.arange(5),
        ((2,),),
    ),
    Call(
        "Tensor::<f64, (5,)>::linspace(a[0], a[1])",
        lambda a: a[0] + (a[1] - a[0]) * torch.arange(5) / 4,
        ((2,),),
    ),
    Call("a.matmul(b)", torch.matmul, ((13, 14), (14, 15))),
    Call(
        "a.matmul(b.transpose())",
        lambda a, b: a @ b.transpose(-1, -2),
        ((2, 1, 3, 4), (5, 2, 4)),
    ),
    Call("a.matvec(b) * b.dot(b)", lambda a, b: a @ b * (b @ b), ROW),
    Call("a.linear(b, c)", functional.linear, ((2, 3, 4), (5, 4), (5,))),
    Call(
        'einsum::<"ii->i">(a) + einsum::<"ij->j">(a)',
        lambda a: a.diag() + a.sum(0),
        ((3, 3),),
    ),
    Call(
        'einsum::<"ij,jk,kl->li">((a, b, c))',
        lambda a, b, c: (a @ b @ c).T,
        ((2, 3), (3, 4), (4, 5)),
    ),
    Call("a.softmax() + a.log_softmax()", lambda a: a.softmax(-1) + a.log_softmax(-1)),
    Call(
        "a.layer_norm(b, c)",
        lambda a, b, c: functional.layer_norm(a, (4,), b, c),
        (*ROW, (4,)),
    ),
    Call("a.rms_norm(b)", lambda a, b: functional.rms_norm(a, (4,), b, 1e-5), ROW),
    Call(
        "one(a.cross_entropy(places::<(3,)>([1, 3, 0])))",
        lambda a: functional.cross_entropy(a, torch.tensor([1, 3, 0])),
    ),
    Call(
        "attention(a, b, c)",
        lambda a, b, c: attended(a, b, c, False),
        ((2, 3, 4), (2, 5, 4), (2, 5, 3)),
    ),
    Call(
        "attention(a, b, c, causal: true)",
        lambda a, b, c: attended(a, b, c, True),
        ((2, 3, 4),) * 3,
    ),
    Call("a.rotary(2)", rotated, ((2, 3, 4),)),
    Call("a.pad2d::<1>()", lambda a: nhwc(functional.pad(nchw(a), (1,) * 4)), (IMAGE,)),
    Call("a.conv2d(b)", convolved, (IMAGE, (3, 2, 4, 3))),
    Call(
        "a.conv2d::<2, 1, 2>(b)",
        lambda a, b: convolved(a, b, 2, 1, 2),
        (IMAGE, (2, 2, 4, 3)),
    ),
    Call(
        "a.conv2d::<1, 1, 1, 2>(b)",
        lambda a, b: convolved(a, b, 1, 1, 1, 2),
        (IMAGE, (3, 3, 2, 6)),
    ),
    Call(
        "a.max_pool::<3, 2, 1>()",
        lambda a: nhwc(functional.max_pool2d(nchw(a), 3, 2, 1)),
        (IMAGE,),
    ),
    Call(
        "(a - a + 1.0 + a * 0.0).max_pool::<2>() + (a - a.round() * a).max_pool::<2>()",
        lambda a: nhwc(functional.max_pool2d(nchw(a - a.round() * a), 2)) + 1,
        (IMAGE,),
    ),
    Call(
        "a.mean_pool::<3, 2, 1>()",
        lambda a: nhwc(functional.avg_pool2d(nchw(a), 3, 2, 1)),
        (IMAGE,),
    ),
]


def wave(start: float, shape: tuple[int, ...]) -> Any:
    steps = start + 0.37 * torch.arange(math.prod(shape), dtype=torch.float64)
    return (0.55 + 0.4 * (steps * steps).sin()).reshape(shape)


def source(number: int, call: Call, is_dynamic: bool) -> str:
    """A function that prints the result, the gradient by each operand, and the derivative along a direction."""
    operands = []
    for position, shape in enumerate(call.shapes):
        extents = [
            "Dyn" if is_dynamic and axis == 0 else str(extent)
            for axis, extent in enumerate(shape)
        ]
        operands.append(
            f"wave::<({', '.join(extents)},)>({position + 1}.0, {list(shape)})"
        )
    count = range(len(operands))
    names = ", ".join("abc"[position] for position in count)
    return f"""
fn call{number}() {{
    let operands = ({", ".join(operands)},);
    let (result, pull_back) = vjp(operands, |all| {{ let ({names},) = all; {call.rok} }});
    let gradients = pull_back(like(7.0, result));
    let direction = ({", ".join(f"like(9.0, operands.{position})" for position in count)},);
    show(result);
    {" ".join(f"show(gradients.{position});" for position in count)}
    show(jvp(operands, direction, |all| {{ let ({names},) = all; {call.rok} }}).1);
}}
"""


def expected(call: Call) -> list[Any]:
    operands = tuple(
        wave(position + 1, shape) for position, shape in enumerate(call.shapes)
    )
    result = call.torch(*operands)
    _, gradients = torch.autograd.functional.vjp(
        call.torch, operands, wave(7, result.shape)
    )
    _, along = torch.autograd.functional.jvp(
        call.torch, operands, tuple(wave(9, it) for it in call.shapes)
    )
    return [result, *gradients, along]


def failures(calls: list[Call], command: list[str], is_dynamic: bool) -> list[str]:
    functions = "".join(
        source(number, call, is_dynamic) for number, call in enumerate(calls)
    )
    main = " ".join(f"call{number}();" for number in range(len(calls)))
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "gradients.rok")
        program.write_text(
            f"#![allow(unused_imports, dead_code)]\n{PRELUDE}{functions}\nfn main() {{ {main} }}\n"
        )
        run = subprocess.run(
            [*command, program], capture_output=True, text=True, check=False
        )
    if run.returncode != 0:
        return [f"{calls[0].rok} and those after it: {run.stderr}"]
    lines, found = iter(run.stdout.splitlines()), []
    for call in calls:
        for part, wanted in enumerate(expected(call)):
            given = torch.tensor(
                [float(it) for it in next(lines)[1:-1].split(",")], dtype=torch.float64
            )
            if given.numel() != wanted.numel() or not given.allclose(
                wanted.flatten(), 1e-9, 1e-9
            ):
                found.append(
                    f"{call.rok}, line {part}: {given.tolist()}, not {wanted.flatten().tolist()}"
                )
    return found


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("rokc")
    parser.add_argument("--flags", default="")
    parser.add_argument("--dynamic", action="store_true")
    parser.add_argument("words", nargs="*")
    options = parser.parse_intermixed_args()
    calls = [
        call
        for call in CALLS
        if not options.words or any(word in call.rok for word in options.words)
    ]
    command, count = [options.rokc, "run", "--quiet", *options.flags.split()], 0
    for start in range(0, len(calls), CALLS_PER_PROGRAM):
        for failure in failures(
            calls[start : start + CALLS_PER_PROGRAM], command, options.dynamic
        ):
            print(failure, flush=True)
            count += 1
    print(f"{len(calls)} calls, {count} failures")
    return int(count > 0 or not calls)


if __name__ == "__main__":
    sys.exit(main())
