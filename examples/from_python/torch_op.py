"""A PyTorch custom op whose forward pass is a rok kernel, and whose backward pass comes from rok's `autodiff`.

rokc build --release --python kernels.rok
PYTHONPATH=target/release python3 torch_op.py
"""

from typing import Any

import kernels  # type: ignore[import-not-found]
import torch  # type: ignore[import-not-found]
from torch import Tensor


def forward(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return torch.from_numpy(kernels.dense(x.detach(), weight.detach(), bias.detach()))


def backward(
    x: Tensor, weight: Tensor, bias: Tensor, change: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    gradients = kernels.dense_backward(
        *(each.detach() for each in (x, weight, bias, change))
    )
    return tuple(map(torch.from_numpy, gradients))


def keep_inputs(ctx: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


dense = torch.library.custom_op("rok::dense", forward, mutates_args=())
dense_backward = torch.library.custom_op(
    "rok::dense_backward", backward, mutates_args=()
)
dense.register_autograd(
    lambda ctx, change: dense_backward(*ctx.saved_tensors, change),
    setup_context=keep_inputs,
)

# These tell `torch.compile` the shapes of the results.
dense.register_fake(lambda x, weight, bias: x.new_empty(x.shape[0], weight.shape[0]))
dense_backward.register_fake(
    lambda *inputs: tuple(each.new_empty(each.shape) for each in inputs[:3])
)


def main() -> None:
    torch.manual_seed(0)
    x, layer, teacher = (
        torch.randn(256, 16),
        torch.nn.Linear(16, 4),
        torch.nn.Linear(16, 4),
    )
    target = dense(x, teacher.weight, teacher.bias).detach()
    optimizer = torch.optim.SGD(layer.parameters(), lr=2.0)
    for step in range(101):
        optimizer.zero_grad()
        loss = (dense(x, layer.weight, layer.bias) - target).square().mean()
        loss.backward()
        optimizer.step()
        if step % 50 == 0:
            print(f"step {step}: loss {loss.item():.5f}")


if __name__ == "__main__":
    main()
