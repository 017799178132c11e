"""Each call of the `tensor` package with random shapes, beside what numpy makes of it.

A call gives its rok expression, in which the operands are `a`, `b` and `c`, then the operands, then numpy's result.
"""

import math
from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Call = tuple[str, list[Array], Any]
Maker = Callable[["Draw"], Call]

FLOATS = ["float32", "float64"]
SIGNED = ["int16", "int32", "int64"]
INTEGERS = [*SIGNED, "uint32", "uint64"]
NUMBERS = FLOATS + SIGNED

CALLS: list[Maker] = []


class Draw(Random):
    def shape(
        self, least_rank: int = 0, most_rank: int = 8, may_be_empty: bool = True
    ) -> list[int]:
        rank = self.randint(
            least_rank,
            most_rank if self.random() < 0.25 else min(most_rank, least_rank + 3),
        )
        shape = [self.choice([1, 2, 2, 3, 3, 4, 5, 17]) for _ in range(rank)]
        while math.prod(shape) > 100:
            shape[self.randrange(rank)] = self.randint(1, 2)
        if may_be_empty and rank and self.random() < 0.1:
            shape[self.randrange(rank)] = 0
        return shape

    def stretching(self, shape: list[int]) -> list[int]:
        """A shape that broadcasts to this one."""
        return [
            1 if self.random() < 0.3 else extent
            for extent in shape[self.choice([0, self.randint(0, len(shape))]) :]
        ]

    def array(
        self, shape: list[int], kind: str, low: float = -4, high: float = 4
    ) -> Array:
        low = max(low, 0) if kind[0] in "ub" else low
        steps = 8 if kind in FLOATS else 1
        values = [
            self.randint(math.ceil(low * steps), int(high * steps)) / steps
            for _ in range(math.prod(shape))
        ]
        return (
            np.array(values) > 2 if kind == "bool" else np.array(values).astype(kind)
        ).reshape(shape)

    def indices(self, shape: list[int], end: int) -> Array:
        return self.array(shape, "ulonglong", 0, end - 1)

    def along(self, kinds: list[str], may_be_empty: bool = True) -> tuple[Array, int]:
        shape = self.shape(1, 7, may_be_empty)
        return self.array(shape, self.choice(kinds)), self.randrange(len(shape))


def call(maker: Maker) -> Maker:
    CALLS.append(maker)
    return maker


def unary(
    text: str,
    meaning: Callable[[Array], Any],
    kinds: list[str],
    low: float = -4,
    high: float = 4,
) -> None:
    @call
    def _(draw: Draw) -> Call:
        a = draw.array(
            draw.shape(may_be_empty="max" not in text and "min" not in text),
            draw.choice(kinds),
            low,
            high,
        )
        return text, [a], meaning(a)


def binary(
    text: str, meaning: Callable[[Array, Array], Any], kinds: list[str], low: float = -4
) -> None:
    @call
    def _(draw: Draw) -> Call:
        shape, kind = draw.shape(), draw.choice(kinds)
        a, b = (
            draw.array(draw.stretching(shape), kind),
            draw.array(draw.stretching(shape), kind, low),
        )
        return text, [a, b], meaning(a, b)


def along(
    text: str,
    meaning: Callable[[Array, int], Any],
    kinds: list[str],
    may_be_empty: bool = True,
) -> None:
    @call
    def _(draw: Draw) -> Call:
        a, axis = draw.along(kinds, may_be_empty)
        return text.replace("AXIS", str(axis)), [a], meaning(a, axis)


def softmax(x: Array) -> Any:
    powers = np.exp(x - x.max(-1, keepdims=True, initial=-np.inf))
    return powers / powers.sum(-1, keepdims=True)


erf = np.vectorize(math.erf, otypes=[float])
SAME = "exp tanh sin cos tan sinh cosh floor ceil round trunc sign square abs"
RENAMED = {
    "atan": "arctan",
    "asinh": "arcsinh",
    "exp_m1": "expm1",
    "is_sign_negative": "signbit",
    "recip": "reciprocal",
}
POSITIVE = {
    "ln": "log",
    "log2": "log2",
    "log10": "log10",
    "ln_1p": "log1p",
    "sqrt": "sqrt",
    "acosh": "arccosh",
}
for ours, theirs in {**{name: name for name in SAME.split()}, **RENAMED}.items():
    unary(f"a.{ours}()", getattr(np, theirs), FLOATS)
for ours, theirs in POSITIVE.items():
    unary(f"a.{ours}()", getattr(np, theirs), FLOATS, low=0)
for name in ["sin", "cos", "tanh"]:
    unary(f"a.a{name}()", getattr(np, f"arc{name}"), FLOATS, -1, 1)
unary("a.ln().is_nan()", lambda a: np.isnan(np.log(a)), FLOATS, -0.3, 0.3)
unary("a.ln().is_infinite()", lambda a: np.isinf(np.log(a)), FLOATS, -0.3, 0.3)
unary("a.ln().is_finite()", lambda a: np.isfinite(np.log(a)), FLOATS, -0.3, 0.3)
unary("a.erf()", erf, FLOATS)
unary(
    "a.relu() - a.clamp(-1, 2) + a.sign()",
    lambda a: np.maximum(a, 0) - a.clip(-1, 2) + np.sign(a),
    NUMBERS,
)
unary("a.sigmoid() + a.silu()", lambda a: (1 + a) / (1 + np.exp(-a)), FLOATS)
unary("a.gelu()", lambda a: a * (1 + erf(a / 2**0.5)) / 2, FLOATS)
unary(
    "a.gelu_tanh()",
    lambda a: a * (1 + np.tanh((2 / np.pi) ** 0.5 * (a + 0.044715 * a**3))) / 2,
    FLOATS,
)
unary("(~a & 5) << 1", lambda a: (~a & 5) << 1, INTEGERS)
unary("a.zeros_like() + a.ones_like()", np.ones_like, NUMBERS)
unary(
    "(a / 3).cast::<F16>().cast::<f64>()", lambda a: (a / 3).astype("float16"), FLOATS
)
unary("a.cast::<bool>().count()", np.count_nonzero, NUMBERS)
for name in ["sum", "max", "min", "argmax", "argmin"]:
    unary(f"a.{name}()", getattr(np, name), NUMBERS)
for name in ["mean", "var", "std"]:
    unary(f"a.{name}()", getattr(np, name), FLOATS)
unary("a.unique().values", lambda a: np.unique_all(a).values, NUMBERS)
unary("a.unique().indices", lambda a: np.unique_all(a).indices, NUMBERS)
unary("a.unique().inverse", lambda a: np.unique_all(a).inverse_indices, NUMBERS)
unary("a.unique().counts", lambda a: np.unique_all(a).counts, NUMBERS)
unary("a.filter(a .> 1)", lambda a: a[a > 1], NUMBERS)

OPERATORS = {
    "+": "add",
    "-": "subtract",
    "*": "multiply",
    ".==": "equal",
    ".!=": "not_equal",
}
ORDERS = {".<": "less", ".<=": "less_equal", ".>": "greater", ".>=": "greater_equal"}
for operator, theirs in (OPERATORS | ORDERS).items():
    binary(f"a {operator} b", getattr(np, theirs), NUMBERS)
binary("a / b", np.divide, FLOATS)
binary("a % b", np.fmod, NUMBERS, low=1)
binary("a %% -b", lambda a, b: a % -b, NUMBERS, low=1)
binary("a.div_floor(-b)", lambda a, b: a // -b, NUMBERS, low=1)
binary("(a & b) ^ (a | b)", np.bitwise_xor, [*INTEGERS, "bool"])
binary("(a << b) + (a >> b)", lambda a, b: (a << b) + (a >> b), INTEGERS, low=0)
binary(
    "((a * b + a).relu() - b) * a",
    lambda a, b: (np.maximum(a * b + a, 0) - b) * a,
    NUMBERS,
)
binary("a.maximum(b) - a.minimum(b)", lambda a, b: abs(a - b), NUMBERS)
binary("a.abs().power(b)", lambda a, b: abs(a) ** b, FLOATS)
binary("a.masked_fill(b .> 0, 7)", lambda a, b: np.where(b > 0, 7, a), NUMBERS)
binary("a.is_in(b)", np.isin, NUMBERS)
binary(
    "a.flatten().sort::<0>().search_sorted(b)",
    lambda a, b: np.sort(a, None).searchsorted(b),
    NUMBERS,
)
binary("a.next_after(b) .> a", lambda a, b: np.nextafter(a, b) > a, FLOATS)
for ours, theirs in {
    "atan2": "arctan2",
    "hypot": "hypot",
    "copysign": "copysign",
    "ln_add_exp": "logaddexp",
}.items():
    binary(f"a.{ours}(b)", getattr(np, theirs), FLOATS)

along("a.sum_along::<AXIS>()", np.sum, NUMBERS)
along("a.product_along::<AXIS>()", np.prod, [*FLOATS, "int64"])
along("a.cumsum::<AXIS>()", np.cumsum, NUMBERS)
along("a.cumprod::<AXIS>()", np.cumprod, [*FLOATS, "int64"])
for name in ["max", "min", "argmax", "argmin"]:
    along(f"a.{name}_along::<AXIS>()", getattr(np, name), NUMBERS, may_be_empty=False)
for name in ["mean", "var", "std"]:
    along(f"a.{name}_along::<AXIS>()", getattr(np, name), FLOATS)
for ours, theirs in {"all": "all", "any": "any", "count": "sum"}.items():
    along(f"a.{ours}_along::<AXIS>()", getattr(np, theirs), ["bool"])
along(
    "a.diff::<AXIS>()",
    lambda a, axis: np.diff(a, axis=axis),
    NUMBERS,
    may_be_empty=False,
)
along("a.sqrt().sort::<AXIS>()", lambda a, axis: np.sort(np.sqrt(a), axis), FLOATS)
along("a.argsort::<AXIS>()", lambda a, axis: a.argsort(axis, kind="stable"), NUMBERS)
along(
    "a.argsort::<AXIS>(descending: true)",
    lambda a, axis: (-a).argsort(axis, kind="stable"),
    NUMBERS,
)
along("a.flip::<AXIS>()", np.flip, [*NUMBERS, "bool"])
along("a.roll::<AXIS>(-7)", lambda a, axis: np.roll(a, -7, axis), NUMBERS)
along("a.repeat::<AXIS, 3>()", lambda a, axis: a.repeat(3, axis), NUMBERS)
along("a.tile::<AXIS, 2>()", lambda a, axis: np.concatenate([a, a], axis), NUMBERS)
along("a.unsqueeze::<AXIS>()", np.expand_dims, NUMBERS)
along("(-a.unsqueeze::<AXIS>()).squeeze::<AXIS>()", lambda a, _: -a, NUMBERS)
along(
    "stack::<AXIS>([a, -a, a * a])",
    lambda a, axis: np.stack([a, -a, a * a], axis),
    NUMBERS,
)
along(
    "a.unstack::<AXIS>()[-1]",
    lambda a, axis: a.take(-1, axis),
    NUMBERS,
    may_be_empty=False,
)
along(
    "(a * a).slice_along::<AXIS>(0..1)",
    lambda a, axis: (a * a).take([0], axis),
    NUMBERS,
    may_be_empty=False,
)
along("a.concat::<AXIS>(-a).split::<AXIS, 2>()[1]", lambda a, _: -a, NUMBERS)
along("(a .> 0).nonzero()[AXIS]", lambda a, axis: (a > 0).nonzero()[axis], NUMBERS)
along("a.softmax()", lambda a, _: softmax(a), FLOATS)
along("a.log_softmax()", lambda a, _: np.log(softmax(a)), FLOATS)


@call
def select(draw: Draw) -> Call:
    shape = draw.shape()
    a, b, c = (
        draw.array(draw.stretching(shape), kind) for kind in ["bool", "int32", "int32"]
    )
    return "a.select(b, c)", [a, b, c], np.where(a, b, c)


@call
def permute(draw: Draw) -> Call:
    a = draw.array(draw.shape(), draw.choice(NUMBERS))
    order = tuple(draw.sample(range(a.ndim), a.ndim))
    return f"a.permute::<{order}>()", [a], a.transpose(order)


@call
def triangles(draw: Draw) -> Call:
    a, diagonal = draw.array(draw.shape(2), draw.choice(NUMBERS)), draw.randint(-2, 2)
    return (
        f"(a.tril() - a.triu({diagonal})).transpose()",
        [a],
        (np.tril(a) - np.triu(a, diagonal)).swapaxes(-1, -2),
    )


@call
def concat(draw: Draw) -> Call:
    a, axis = draw.along(NUMBERS)
    b = draw.array(
        [draw.randint(0, 3) if at == axis else n for at, n in enumerate(a.shape)],
        a.dtype.name,
    )
    return (
        f"a.concat::<{axis}>(b).concat::<{axis}>(b)",
        [a, b],
        np.concatenate([a, b, b], axis),
    )


@call
def take(draw: Draw) -> Call:
    a, axis = draw.along(NUMBERS, may_be_empty=False)
    b = draw.indices([min(n, 3) for n in draw.shape(0, 2)], a.shape[axis])
    return f"a.take::<{axis}>(b)", [a, b], a.take(b.astype(int), axis)


@call
def take_along(draw: Draw) -> Call:
    a, axis = draw.along(NUMBERS, may_be_empty=False)
    b = draw.indices(
        [draw.randint(1, 3) if at == axis else n for at, n in enumerate(a.shape)],
        a.shape[axis],
    )
    return (
        f"a.take_along::<{axis}>(b)",
        [a, b],
        np.take_along_axis(a, b.astype(int), axis),
    )


@call
def top_k(draw: Draw) -> Call:
    a, _ = draw.along(NUMBERS, may_be_empty=False)
    count, part = draw.randint(0, min(a.shape[-1], 4)), draw.randint(0, 1)
    places = (-a).argsort(kind="stable")[..., :count]
    return (
        f"a.top_k::<{count}>().{part}",
        [a],
        places if part else np.take_along_axis(a, places, -1),
    )


def factors(draw: Draw, kind: str, *matrices: list[int]) -> list[Array]:
    batch = [min(extent, 3) for extent in draw.shape(0, 4)]
    return [draw.array(draw.stretching(batch) + matrix, kind) for matrix in matrices]


def matmul(draw: Draw) -> Call:
    rows, depth, columns = (draw.choice([0, 1, 1, 2, 3, 3, 5, 7]) for _ in range(3))
    a, b = factors(draw, draw.choice(NUMBERS), [rows, depth], [depth, columns])
    return (
        draw.choice(["a.matmul(b)", "tensor::matmul(a, b)", "a.matmul_as::<f64>(b)"]),
        [a, b],
        a @ b,
    )


def einsum(draw: Draw) -> Call:
    extents, kind = (
        {letter: draw.randint(1, 3) for letter in "ijklM"},
        draw.choice([*FLOATS, "int64"]),
    )
    terms = [
        "".join(draw.choices(list(extents), k=draw.randint(0, 3)))
        for _ in range(draw.randint(1, 3))
    ]
    letters = sorted(set("".join(terms)))
    spec = (
        ",".join(terms)
        + "->"
        + "".join(draw.sample(letters, draw.randint(0, len(letters))))
    )
    operands = [
        draw.array([extents[letter] for letter in term], kind) for term in terms
    ]
    return (
        f'einsum::<"{spec}">(({", ".join("abc"[: len(terms)])}))',
        operands,
        np.einsum(spec, *operands),
    )


CALLS += [matmul, matmul, matmul, einsum, einsum, einsum]


@call
def attention(draw: Draw) -> Call:
    queries, depth, width, is_causal = (
        draw.randint(1, 3),
        draw.randint(1, 4),
        draw.randint(1, 3),
        draw.random() < 0.6,
    )
    keys = queries + draw.randint(0, 2)
    a, b, c = factors(
        draw, draw.choice(FLOATS), [queries, depth], [keys, depth], [keys, width]
    )
    is_seen = np.tri(queries, keys, keys - queries if is_causal else keys, bool)
    weights = softmax(np.where(is_seen, a @ b.swapaxes(-1, -2) / depth**0.5, -np.inf))
    return (
        f"attention(a, b, c, causal: {str(is_causal).lower()})",
        [a, b, c],
        weights @ c,
    )


def last_axis(text: str, meaning: Callable[[Array, Array, Array], Any]) -> None:
    @call
    def _(draw: Draw) -> Call:
        a, _ = draw.along(FLOATS)
        b, c = (draw.array([a.shape[-1]], a.dtype.name) for _ in range(2))
        return (
            text.replace("B", "b.flatten()").replace("C", "c.flatten()"),
            [a, b, c],
            meaning(a, b, c),
        )


def normalized(x: Array) -> Any:
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + 0.01)


last_axis(
    "a.layer_norm(B, C, 0.01)",
    lambda a, b, c: normalized(a - a.mean(-1, keepdims=True)) * b + c,
)
last_axis("a.rms_norm(B, 0.01) + c", lambda a, b, c: normalized(a) * b + c)
last_axis("a.matvec(B) + B.dot(C)", lambda a, b, c: a @ b + b @ c)


@call
def linear(draw: Draw) -> Call:
    (a, _), outputs = draw.along(NUMBERS), draw.randint(1, 4)
    b, c = (
        draw.array([outputs, a.shape[-1]], a.dtype.name),
        draw.array([outputs], a.dtype.name),
    )
    return "a.linear(b, c.flatten())", [a, b, c], a @ b.T + c


@call
def cross_entropy(draw: Draw) -> Call:
    a, _ = draw.along(FLOATS, may_be_empty=False)
    b = draw.indices(list(a.shape[:-1]), a.shape[-1])
    return (
        "a.cross_entropy(b)",
        [a, b],
        -np.log(np.take_along_axis(softmax(a), b.astype(int)[..., None], -1)).mean(),
    )


@call
def rotary(draw: Draw) -> Call:
    half, start = draw.randint(1, 3), draw.randint(0, 500)
    a = draw.array([*draw.shape(1, 4), 2 * half], draw.choice(FLOATS))
    angles = np.outer(
        start + np.arange(a.shape[-2]), 100.0 ** (-np.arange(half) / half)
    )
    turned = (a[..., :half] + 1j * a[..., half:]) * np.exp(1j * angles)
    return (
        f"a.rotary({start}, 100.0)",
        [a],
        np.concatenate([turned.real, turned.imag], -1),
    )


def windows(
    image: Array,
    size: list[int],
    stride: int,
    padding: int,
    dilation: int,
    border: float,
) -> Any:
    """The axes are those of the image, then those of the window."""
    padded = np.pad(
        image,
        [(0, 0), (padding, padding), (padding, padding), (0, 0)],
        constant_values=border,
    )
    spans = [(extent - 1) * dilation + 1 for extent in size]
    view = np.lib.stride_tricks.sliding_window_view(padded, spans, (1, 2))
    return view[:, ::stride, ::stride, :, ::dilation, ::dilation]


def conv2d(draw: Draw) -> Call:
    stride, dilation, groups, inputs, outputs, batch, *size = (
        draw.randint(1, most) for most in [3, 2, 3, 2, 2, 2, 3, 3]
    )
    padding, kind = draw.randint(0, 2), draw.choice(NUMBERS)
    sides = [
        max(1, (extent - 1) * dilation + 1 - 2 * padding) + draw.randint(0, 3)
        for extent in size
    ]
    a, b = (
        draw.array([batch, *sides, groups * inputs], kind),
        draw.array([*size, inputs, groups * outputs], kind),
    )
    parts = zip(
        np.split(windows(a, size, stride, padding, dilation, 0), groups, 3),
        np.split(b, groups, 3),
        strict=True,
    )
    result = np.concatenate(
        [np.einsum("bhwcyx,yxcf->bhwf", *part) for part in parts], 3
    )
    return f"a.conv2d::<{stride}, {padding}, {dilation}, {groups}>(b)", [a, b], result


def pool(draw: Draw) -> Call:
    size, stride, name = (
        draw.randint(1, 3),
        draw.randint(1, 3),
        draw.choice(["max", "mean"]),
    )
    padding = draw.randint(0, size // 2)
    a = draw.array(
        [2, size + draw.randint(0, 3), size + draw.randint(0, 3), draw.randint(1, 3)],
        draw.choice(FLOATS),
    )
    squares = windows(
        a, [size, size], stride, padding, 1, -np.inf if name == "max" else 0
    )
    return (
        f"a.{name}_pool::<{size}, {stride}, {padding}>()",
        [a],
        getattr(squares, name)((4, 5)),
    )


CALLS += [conv2d, conv2d, pool, pool]
