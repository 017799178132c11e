"""Times tensor ops on the GPU, in rok and in PyTorch. `speed.rok` has the same ones."""

import importlib
import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# Imported by name, because the machine that checks this file's types has no PyTorch.
torch: Any = importlib.import_module("torch")

CALLS = 20
ROUNDS = 9


def numbers(*shape: int) -> Any:
    positions = torch.arange(math.prod(shape), device="cuda")
    return ((positions * 7919 % 10007).float() / 5003.0 - 1.0).reshape(shape)


def seconds(work: Callable[[], Any]) -> float:
    """The median time of a call."""
    times = []
    for _ in range(ROUNDS):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(CALLS):
            work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times) / CALLS


def main() -> None:
    ours = subprocess.run(
        [Path(__file__).resolve().with_name("speed")],
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    )
    x, gain, square = numbers(16384, 4096), numbers(4096), numbers(4096, 4096)
    peers: dict[str, Callable[[], Any]] = {
        "chain": lambda: (x * 2.0 + 1.0).tanh().relu(),
        "softmax": lambda: x.softmax(1),
        "layer_norm": lambda: torch.nn.functional.layer_norm(x, (4096,), gain, gain),
        "product": lambda: square @ square,
    }
    print(
        f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, in microseconds"
    )
    print(f"A copy of the matrix takes {seconds(x.clone) * 1e6:.0f}.")
    print(f"{'':12}{'rok':>10}{'eager':>10}{'compiled':>10}{'best / rok':>12}")
    for name, taken, checksum in map(str.split, ours.stdout.splitlines()):
        expected = peers[name]().double().square().sum().item()
        if not math.isclose(float(checksum), expected, rel_tol=1e-4):
            sys.exit(
                f"The squares of {name} add up to {checksum}, but in PyTorch to {expected}."
            )
        times = [
            float(taken),
            seconds(peers[name]),
            seconds(torch.compile(peers[name])),
        ]
        print(
            f"{name:12}{''.join(f'{each * 1e6:10.0f}' for each in times)}{min(times[1:]) / times[0]:12.2f}"
        )


if __name__ == "__main__":
    main()
