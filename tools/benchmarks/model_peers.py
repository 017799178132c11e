"""The peers of `tools/bench models`. Each is a process that behaves as the workers in `programs/` do.

usage: python -m benchmarks.model_peers MODEL_DIR prompt|token|pytorch|onnx
"""

import functools
import importlib
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

PROMPT, TOKENS = 128, 8
THREADS = len(os.sched_getaffinity(0))

# Gives the logits, and the seconds that count.
Run = Callable[[], tuple[Any, float]]

torch = importlib.import_module("torch")


def language_model(folder: str, times_tokens: bool) -> Run:
    transformers = importlib.import_module("transformers")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    loader = transformers.AutoModelForCausalLM
    model = loader.from_pretrained(folder, dtype=torch.float32).eval()
    ids = 1000 + 37 * torch.arange(PROMPT + TOKENS)[None]

    def run() -> tuple[Any, float]:
        start = time.perf_counter()
        output = model(ids[:, :PROMPT], logits_to_keep=1)
        if not times_tokens:
            return output.logits, time.perf_counter() - start
        start = time.perf_counter()
        for token in ids[:, PROMPT:].split(1, dim=1):
            output = model(token, past_key_values=output.past_key_values)
        return output.logits, (time.perf_counter() - start) / TOKENS

    return run


def resnet(folder: str) -> Any:
    """ResNet-18 as it is deployed: with each batch norm folded into its convolution."""
    functional = torch.nn.functional
    weights = importlib.import_module("safetensors.torch").load_file(
        f"{folder}/model.safetensors"
    )

    @functools.cache
    def folded(conv: str, norm: str) -> tuple[Any, Any]:
        scale = (
            weights[f"{norm}.weight"] / (weights[f"{norm}.running_var"] + 1e-5).sqrt()
        )
        weight = weights[f"{conv}.weight"] * scale[:, None, None, None]
        bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * scale
        return weight.contiguous(memory_format=torch.channels_last), bias

    def apply(x: Any, conv: str, norm: str, stride: int, padding: int) -> Any:
        return functional.conv2d(x, *folded(conv, norm), stride, padding)

    def forward(x: Any) -> Any:
        x = functional.max_pool2d(apply(x, "conv1", "bn1", 2, 3).relu_(), 3, 2, 1)
        for block in (
            f"layer{stage}.{index}" for stage in range(1, 5) for index in range(2)
        ):
            halves = f"{block}.downsample.0.weight" in weights
            y = apply(
                x, f"{block}.conv1", f"{block}.bn1", 2 if halves else 1, 1
            ).relu_()
            if halves:
                x = apply(x, f"{block}.downsample.0", f"{block}.downsample.1", 2, 0)
            x = (apply(y, f"{block}.conv2", f"{block}.bn2", 1, 1) + x).relu_()
        return functional.linear(
            functional.adaptive_avg_pool2d(x, 1).flatten(1),
            weights["fc.weight"],
            weights["fc.bias"],
        )

    model = torch.nn.Module()
    model.forward = forward
    return model


def image_model(folder: str, uses_onnx: bool) -> Run:
    model, image = (
        resnet(folder),
        torch.from_numpy(np.load("image.npy")).permute(0, 3, 1, 2),
    )
    forward = functools.partial(model, image)
    if uses_onnx:
        forward()
        torch.onnx.export(
            model, (image,), "resnet.onnx", input_names=["image"], dynamo=False
        )
        runtime = importlib.import_module("onnxruntime")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = THREADS
        session = runtime.InferenceSession("resnet.onnx", options)
        forward = functools.partial(
            session.run, None, {"image": image.contiguous().numpy()}
        )

    def run() -> tuple[Any, float]:
        start = time.perf_counter()
        return forward(), time.perf_counter() - start

    return run


def main() -> None:
    folder, kind = sys.argv[1:]
    torch.set_num_threads(THREADS)
    torch.set_grad_enabled(False)
    is_text = kind in ("prompt", "token")
    run = (
        language_model(folder, kind == "token")
        if is_text
        else image_model(folder, kind == "onnx")
    )
    np.save("result.npy", np.asarray(run()[0]))
    print("ready", flush=True)
    for line in sys.stdin:
        if not is_text:
            # Another contender has had the caches.
            run()
        print(sum(run()[1] for _ in range(int(line))), flush=True)


if __name__ == "__main__":
    main()
