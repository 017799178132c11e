"""Steps of gradient descent against the faster of jax.jit and PyTorch, and gradients against their own functions."""

import functools
import importlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from benchmarks.arrays import Array, Inputs, check, load_jax, rok_contender
from benchmarks.contenders import Function
from benchmarks.model import Case, Contender
from benchmarks.workspace import PROGRAMS, Workspace

DEFINITIONS = (PROGRAMS / "training.rok").read_text()


@dataclass(frozen=True)
class Model:
    title: str
    # Of the loss in `training.rok`.
    name: str
    parameters: Sequence[tuple[int, ...]]
    inputs: tuple[int, ...]
    labels: tuple[int, ...]
    classes: int
    # Takes the layers of a framework, the parameters and the inputs.
    logits: Callable[[Any, Any, Any], Any]


def mlp(nn: Any, p: Any, x: Any) -> Any:
    return nn.relu(nn.relu(x @ p[0] + p[1]) @ p[2] + p[3]) @ p[4]


def cnn(nn: Any, p: Any, x: Any) -> Any:
    return nn.stage(nn.stage(x, p[0]), p[1]).reshape(32, 4096) @ p[2]


def transformer(nn: Any, p: Any, x: Any) -> Any:
    qkv = (nn.layer_norm(x, p[4], p[5]) @ p[0]).reshape(4, 128, 3, 4, 64)
    y = x + nn.attention(qkv).reshape(4, 128, 256) @ p[1]
    return y + nn.gelu(nn.layer_norm(y, p[4], p[5]) @ p[2]) @ p[3]


MODELS = [
    Model(
        "MLP",
        "mlp",
        [(784, 512), (512,), (512, 512), (512,), (512, 10)],
        (128, 784),
        (128,),
        10,
        mlp,
    ),
    Model(
        "CNN",
        "cnn",
        [(3, 3, 3, 32), (3, 3, 32, 64), (4096, 10)],
        (32, 32, 32, 3),
        (32,),
        10,
        cnn,
    ),
    Model(
        "transformer block",
        "transformer",
        [(256, 768), (256, 256), (256, 1024), (1024, 256), (256,), (256,)],
        (4, 128, 256),
        (4, 128),
        256,
        transformer,
    ),
]


def cases(workspace: Workspace) -> Iterator[Case]:
    for model in MODELS:
        yield Case(
            f"{model.title}, a training step",
            functools.partial(prepare_step, workspace, model),
            dict.fromkeys(["jax.jit", "PyTorch"], 1.0),
            keeps_fastest_peer=True,
        )
    for model in MODELS:
        prepare = functools.partial(prepare_gradient, workspace, model)
        yield Case(f"{model.title}, the gradient", prepare, {"its function": 1 / 3.5})
    prepare = functools.partial(prepare_simulation, workspace)
    yield Case(
        "a million steps with branches, the gradient", prepare, {"its function": 1 / 6}
    )


def make_inputs(model: Model) -> Inputs:
    generator = np.random.default_rng(0)

    def normal(shape: tuple[int, ...], fan_in: int) -> Array:
        return (generator.standard_normal(shape) / math.sqrt(fan_in)).astype(np.float32)

    inputs = {
        f"p{at}": normal(shape, math.prod(shape[:-1]))
        for at, shape in enumerate(model.parameters)
    }
    labels = generator.integers(model.classes, size=model.labels, dtype=np.uint64)
    return {**inputs, "x": normal(model.inputs, 1), "labels": labels}


def torch_loss(
    model: Model, inputs: Inputs, dtype: str
) -> tuple[list[Any], Callable[[], Any]]:
    torch = importlib.import_module("torch")
    torch.set_num_threads(1)
    torch.set_grad_enabled(True)
    f = torch.nn.functional

    def stage(x: Any, weights: Any) -> Any:
        """The images stay channels-last in memory, which is PyTorch's fastest layout."""
        y = f.conv2d(x.permute(0, 3, 1, 2), weights.permute(3, 2, 0, 1), padding=1)
        return f.max_pool2d(y.relu(), 2).permute(0, 2, 3, 1)

    nn = SimpleNamespace(
        relu=f.relu,
        stage=stage,
        gelu=functools.partial(f.gelu, approximate="tanh"),
        layer_norm=lambda x, gain, bias: f.layer_norm(x, (256,), gain, bias),
        attention=lambda qkv: f.scaled_dot_product_attention(
            *qkv.permute(2, 0, 3, 1, 4), is_causal=True
        ).transpose(1, 2),
    )
    *parameters, x, _ = (torch.tensor(array.astype(dtype)) for array in inputs.values())
    labels = torch.tensor(inputs["labels"].astype(np.int64)).ravel()
    parameters = [each.requires_grad_() for each in parameters]
    return parameters, lambda: f.cross_entropy(
        model.logits(nn, parameters, x).reshape(-1, model.classes), labels
    )


def exact(model: Model, inputs: Inputs) -> tuple[Array, Array]:
    """The loss, and its gradient by the first parameter."""
    parameters, loss = torch_loss(model, inputs, "float64")
    value = loss()
    value.backward()
    return value.detach().numpy(), parameters[0].grad.numpy()


def torch_step(model: Model, inputs: Inputs, expected: Array) -> Function:
    torch = importlib.import_module("torch")
    parameters, loss = torch_loss(model, inputs, "float32")
    # The smallest rate keeps the parameters where they are from turn to turn.
    optimizer = torch.optim.SGD(parameters, lr=1e-12)

    def step() -> None:
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()

    step()
    check("PyTorch", parameters[0].grad.numpy(), expected, 1e-2)
    return Function("PyTorch", step)


def jax_step(model: Model, inputs: Inputs, expected: Array) -> Function:
    jax = load_jax()

    def stage(x: Any, weights: Any) -> Any:
        y = jax.lax.conv_general_dilated(
            x, weights, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
        )
        return jax.lax.reduce_window(
            jax.nn.relu(y), -np.inf, jax.lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID"
        )

    nn = SimpleNamespace(
        relu=jax.nn.relu,
        stage=stage,
        gelu=jax.nn.gelu,
        layer_norm=lambda x, gain, bias: jax.nn.standardize(x) * gain + bias,
        attention=lambda qkv: jax.nn.dot_product_attention(
            qkv[:, :, 0], qkv[:, :, 1], qkv[:, :, 2], is_causal=True
        ),
    )

    def loss(parameters: Any, x: Any, labels: Any) -> Any:
        logs = jax.nn.log_softmax(model.logits(nn, parameters, x))
        return -jax.numpy.take_along_axis(logs, labels[..., None], -1).mean()

    def step(parameters: Any, x: Any, labels: Any) -> Any:
        return [
            old - change
            for old, change in zip(
                parameters, jax.grad(loss)(parameters, x, labels), strict=True
            )
        ]

    compiled = jax.jit(step)
    *parameters, x, labels = map(jax.device_put, inputs.values())
    check(
        "jax.jit",
        np.asarray(parameters[0] - compiled(parameters, x, labels)[0]),
        expected,
        1e-2,
    )
    return Function(
        "jax.jit", lambda: jax.block_until_ready(compiled(parameters, x, labels))
    )


def rok(
    workspace: Workspace, inputs: Inputs, name: str, expression: str, expected: Array
) -> Contender:
    # A rounding error may change which element wins a maximum, so the tolerance is wide.
    worker = rok_contender(
        workspace, inputs, expression, expected, definitions=DEFINITIONS, share=1e-2
    )
    worker.name = name
    return worker


def parameters_of(model: Model) -> str:
    return f"({', '.join(f'p{at}' for at in range(len(model.parameters)))})"


def prepare_step(workspace: Workspace, model: Model) -> list[Contender]:
    inputs = make_inputs(model)
    _, expected = exact(model, inputs)
    step = f"(p0 - stepped({parameters_of(model)}, |p| {model.name}(p, x, labels)).0)"
    return [
        rok(workspace, inputs, "rok", step, expected),
        jax_step(model, inputs, expected),
        torch_step(model, inputs, expected),
    ]


def prepare_gradient(workspace: Workspace, model: Model) -> list[Contender]:
    inputs, parameters = make_inputs(model), parameters_of(model)
    value, expected = exact(model, inputs)
    gradient = f"black_box(gradient({parameters}, |p| {model.name}(p, x, labels))).0"
    return [
        rok(workspace, inputs, "rok", gradient, expected),
        rok(
            workspace,
            inputs,
            "its function",
            f"{model.name}({parameters}, x, labels)",
            value,
        ),
    ]


def simulation(stiffness: float) -> float:
    place, speed, energy = 1.0, 0.0, 0.0
    for _ in range(1_000_000):
        force = (
            -20 * stiffness * (place + 0.5) if place < -0.5 else 0
        ) - stiffness * place
        speed += 1e-5 * (force - (0.1 if speed > 0 else 0.2) * speed)
        place += 1e-5 * speed
        energy += 1e-5 * speed * speed
    return energy


def prepare_simulation(workspace: Workspace) -> list[Contender]:
    inputs = {"x": np.array([3.0, 1.0])}
    slope = (simulation(3.0001) - simulation(2.9999)) / 0.0002
    return [
        rok(
            workspace,
            inputs,
            "rok",
            "gradient((x[0], x[1]), |p| simulation(p.0, p.1)).0",
            np.array(slope),
        ),
        rok(
            workspace,
            inputs,
            "its function",
            "simulation(x[0], x[1])",
            np.array(simulation(3.0)),
        ),
    ]
