"""The operators that `tools/bench operators` measures, each as rok, PyTorch and JAX write it.

In the Python forms `t` is `torch` and `F` its `nn.functional`, `jnp` is `jax.numpy`, and `xp` is either.
"""

from collections.abc import Mapping
from dataclasses import dataclass

Shapes = Mapping[str, tuple[int, ...]]


@dataclass(frozen=True)
class Operator:
    name: str
    shapes: Shapes
    rok: str
    torch: str
    # Where it differs from PyTorch's.
    jax: str = ""
    # Of the inputs, by rok's name for it. An input called `ids` holds rows of the first.
    element: str = "f32"
    # Whether rok learns the first extent of the first input only when it runs.
    is_dynamic: bool = False


def product(name: str, a: tuple[int, ...], b: tuple[int, ...]) -> Operator:
    return Operator(name, {"a": a, "b": b}, "a.matmul(b)", "a @ b")


def linear(rows: int, is_dynamic: bool = False) -> Operator:
    return Operator(
        f"linear, {rows}x768 to 3072{', Dyn' if is_dynamic else ''}",
        {"x": (rows, 768), "w": (3072, 768), "b": (3072,)},
        "x.linear(w, b)",
        "F.linear(x, w, b)",
        "x @ w.T + b",
        is_dynamic=is_dynamic,
    )


def einsum(subscripts: str, a: tuple[int, ...], b: tuple[int, ...]) -> Operator:
    return Operator(
        f"einsum {subscripts}",
        {"a": a, "b": b},
        f'tensor::einsum::<"{subscripts}">((a, b))',
        f'xp.einsum("{subscripts}", a, b)',
    )


def convolution(
    side: int,
    channels: tuple[int, int],
    taps: int,
    stride: int = 1,
    dilation: int = 1,
    groups: int = 1,
) -> Operator:
    """PyTorch gets the same memory, which it knows as `channels_last`, and a filter in that format too."""
    padding = taps // 2 * dilation
    options = {"stride": stride, "dilation": dilation, "groups": groups}
    unusual = "".join(f", {name} {n}" for name, n in options.items() if n > 1)
    return Operator(
        f"{taps}x{taps} convolution, {side}x{side}, {channels[0]} to {channels[1]}{unusual}",
        {
            "x": (1, side, side, channels[0]),
            "hwcf": (taps, taps, channels[0] // groups, channels[1]),
        },
        f"x.conv2d::<{stride}, {padding}, {dilation}, {groups}>(hwcf)",
        f"F.conv2d(x.permute(0, 3, 1, 2), hwcf, None, {stride}, {padding}, {dilation}, {groups}).permute(0, 2, 3, 1)",
        f"lax.conv_general_dilated(x, hwcf, [{stride}] * 2, [({padding}, {padding})] * 2, None, [{dilation}] * 2,"
        f" ('NHWC', 'HWIO', 'NHWC'), {groups})",
    )


def attention(queries: int, keys: int) -> Operator:
    return Operator(
        f"causal attention, 12 heads, {queries} queries, {keys} keys",
        {"q": (1, 12, queries, 64), "k": (1, 12, keys, 64), "v": (1, 12, keys, 64)},
        "tensor::attention(q, k, v, causal: true)",
        f"F.scaled_dot_product_attention(q, k, v, is_causal={queries > 1})",
        f"nn.softmax(jnp.where(jnp.tri({queries}, {keys}, {keys - queries}, bool), q @ k.mT / 8, -jnp.inf)) @ v",
    )


def on_square(
    name: str, rok: str, torch: str, jax: str = "", element: str = "f32"
) -> Operator:
    return Operator(f"{name}, 512x512", {"x": (512, 512)}, rok, torch, jax, element)


def on_rows(name: str, rok: str, torch: str, jax: str) -> Operator:
    shapes = {"x": (256, 768), "g": (768,), "b": (768,)}
    return Operator(f"{name}, 256x768, Dyn", shapes, rok, torch, jax, is_dynamic=True)


def permutation(shape: tuple[int, ...], order: tuple[int, ...]) -> Operator:
    return Operator(
        f"permute {'x'.join(map(str, shape))} by {order}",
        {"x": shape},
        f"x.permute::<{order}>()",
        f"x.permute{order}.contiguous()",
        f"x.transpose{order}",
    )


SQUARES = {"a": (512, 512), "b": (512, 512)}
IMAGE = {"x": (1, 112, 112, 64)}

OPERATORS = [
    product("product, 512x512x512", (512, 512), (512, 512)),
    product("product, 1x768x3072", (1, 768), (768, 3072)),
    product("product, 8x768x3072", (8, 768), (768, 3072)),
    product("product, 128x768x3072", (128, 768), (768, 3072)),
    product("product, 4096x256x10", (4096, 256), (256, 10)),
    product("product, 1024x16x1024", (1024, 16), (16, 1024)),
    product("product, 64 of 64x64x64", (64, 64, 64), (64, 64, 64)),
    product("product, 4096 of 8x8x8", (4096, 8, 8), (4096, 8, 8)),
    Operator("product, a transposed", SQUARES, "a.transpose().matmul(b)", "a.T @ b"),
    Operator("product, b transposed", SQUARES, "a.matmul(b.transpose())", "a @ b.T"),
    Operator("product, f64", SQUARES, "a.matmul(b)", "a @ b", element="f64"),
    Operator(
        "product, i8",
        SQUARES,
        "a.matmul_as::<i32>(b)",
        "t._int_mm(a, b) if a.dtype == t.int8 else a @ b",
        "jnp.matmul(a, b, preferred_element_type='int32')",
        "i8",
    ),
    Operator(
        "product, bf16",
        SQUARES,
        "a.matmul_as::<f32>(b)",
        "a @ b",
        "jnp.matmul(a, b, preferred_element_type='float32')",
        "Bf16",
    ),
    Operator(
        "matrix by vector, 1024x1024",
        {"a": (1024, 1024), "b": (1024,)},
        "a.matvec(b)",
        "a @ b",
    ),
    linear(1, is_dynamic=True),
    linear(8, is_dynamic=True),
    linear(32),
    linear(128, is_dynamic=True),
    einsum("i,j->ij", (512,), (512,)),
    einsum("bqhd,bkhd->bhqk", (2, 128, 8, 64), (2, 128, 8, 64)),
    einsum("ij,ij->i", (512, 512), (512, 512)),
    einsum("abc,dcb->ad", (128, 32, 32), (128, 32, 32)),
    convolution(224, (3, 64), 7, stride=2),
    convolution(56, (64, 64), 3),
    convolution(56, (64, 128), 3, stride=2),
    convolution(7, (512, 512), 3),
    convolution(56, (64, 256), 1),
    convolution(28, (128, 128), 3, dilation=2),
    convolution(28, (256, 256), 3, groups=8),
    convolution(56, (128, 128), 3, groups=128),
    Operator(
        "3x3 convolution, channels first, bare hatch",
        {"x": (1, 128, 30, 30), "w": (128, 128, 3, 3)},
        "conv_nchw::<(1, 128, 28, 28)>(x, w)",
        "F.conv2d(x, w)",
        "lax.conv(x, w, (1, 1), 'VALID')",
    ),
    Operator(
        "5x5 blur, 1080p, bare hatch",
        {"x": (1084, 1924), "w": (5, 5)},
        "blur::<(1080, 1920)>(x, w)",
        "F.conv2d(x[None, None], w[None, None])",
        "sum(w[i, j] * x[i : i + 1080, j : j + 1920] for i in range(5) for j in range(5))",
    ),
    Operator(
        "five-point stencil, 512x512, bare hatch",
        {"x": (516, 516)},
        "laplacian::<(512, 512)>(x)",
        "x[1:-3, 2:-2] + x[3:-1, 2:-2] + x[2:-2, 1:-3] + x[2:-2, 3:-1] - 4 * x[2:-2, 2:-2]",
    ),
    Operator(
        "3x3 max pool, stride 2, 112x112x64",
        IMAGE,
        "x.max_pool::<3, 2, 1>()",
        "F.max_pool2d(x.permute(0, 3, 1, 2), 3, 2, 1).permute(0, 2, 3, 1)",
        "lax.reduce_window(x, -jnp.inf, lax.max, (1, 3, 3, 1), (1, 2, 2, 1), [(0, 0), (1, 1), (1, 1), (0, 0)])",
    ),
    Operator(
        "2x2 mean pool, 112x112x64",
        IMAGE,
        "x.mean_pool::<2>()",
        "F.avg_pool2d(x.permute(0, 3, 1, 2), 2).permute(0, 2, 3, 1)",
        "x.reshape(1, 56, 2, 56, 2, 64).mean((2, 4))",
    ),
    attention(128, 128),
    attention(1, 256),
    on_rows("softmax", "x.softmax()", "x.softmax(-1)", "nn.softmax(x)"),
    on_rows("log_softmax", "x.log_softmax()", "x.log_softmax(-1)", "nn.log_softmax(x)"),
    on_rows(
        "layer norm",
        "x.layer_norm(g, b)",
        "F.layer_norm(x, (768,), g, b)",
        "nn.standardize(x) * g + b",
    ),
    on_rows(
        "RMS norm",
        "x.rms_norm(g)",
        "F.rms_norm(x, (768,), g, 1e-5)",
        "x * lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-5) * g",
    ),
    on_rows("scale and shift", "x * g + b", "t.addcmul(b, x, g)", "x * g + b"),
    on_square("GELU", "x.gelu()", "F.gelu(x)", "nn.gelu(x, approximate=False)"),
    on_square("SiLU", "x.silu()", "F.silu(x)", "nn.silu(x)"),
    on_square("exp in a closure", "x.map(|v| v.exp())", "xp.exp(x)"),
    on_square("sin", "x.sin()", "xp.sin(x)"),
    on_square("power", "x.abs().pow(1.7)", "xp.abs(x) ** 1.7"),
    on_square("f64 exp", "x.exp()", "xp.exp(x)", element="f64"),
    on_square("f64 tanh", "x.tanh()", "xp.tanh(x)", element="f64"),
    on_square("sums of rows", "x.sum_along::<1>()", "x.sum(1)"),
    on_square("sums of columns", "x.sum_along::<0>()", "x.sum(0)"),
    on_square("maxima of rows", "x.max_along::<1>()", "xp.amax(x, 1)"),
    on_square("maxima of columns", "x.max_along::<0>()", "xp.amax(x, 0)"),
    on_square("variances of rows", "x.var_along::<1>()", "xp.var(x, 1, correction=0)"),
    on_square("argmax of columns", "x.argmax_along::<0>()", "x.argmax(0)"),
    on_square("running sums of rows", "x.cumsum::<1>()", "x.cumsum(1)"),
    Operator(
        "argmax of rows, 8x50257",
        {"x": (8, 50257)},
        "x.argmax_along::<1>()",
        "x.argmax(1)",
    ),
    Operator(
        "gather 256 rows of 768",
        {"x": (8192, 768), "ids": (256,)},
        "x.take::<0>(ids)",
        "x.index_select(0, ids)",
        "x[ids]",
    ),
    Operator(
        "concatenate columns, 512x512",
        SQUARES,
        "a.concat::<1>(b)",
        "xp.concatenate([a, b], 1)",
    ),
    permutation((1024, 1024), (1, 0)),
    permutation((4, 128, 12, 64), (0, 2, 1, 3)),
    permutation((4, 64, 56, 56), (0, 2, 3, 1)),
]
