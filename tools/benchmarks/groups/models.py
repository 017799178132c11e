"""The example models with their published weights, in `f32`, on one core and on two.

`ROK_MODELS` may name a folder that has the models already, in `gpt2`, `smollm2` and `resnet18`. If `LLAMA_CPP` names
where llama.cpp is installed, that is a peer too.
"""

import contextlib
import functools
import importlib
import os
import shutil
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from benchmarks import llama_cpp
from benchmarks.arrays import Array, check, random_inputs
from benchmarks.contenders import Arguments, Worker
from benchmarks.groups.threads import two_cores
from benchmarks.model import Case, Contender
from benchmarks.workspace import PROGRAMS, Workspace

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"

PUBLISHED = {
    "gpt2": "openai-community/gpt2",
    "smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "resnet18": "timm/resnet18.a1_in1k",
}


CORES = [(1, "one core"), (2, "two cores")]
KINDS = [("prompt", "a prompt of 128 tokens"), ("token", "each further token")]


class PatientWorker(Worker):
    def seconds(self, repetitions: int) -> float:
        # The threads of the contender before it spin for up to 0.2 s.
        time.sleep(0.25)
        return super().seconds(repetitions)


def folder_of(model: str, wanted: str = "model.safetensors") -> Path:
    if root := os.environ.get("ROK_MODELS"):
        return Path(root).resolve() / model
    download = importlib.import_module("huggingface_hub").hf_hub_download
    download(PUBLISHED[model], wanted)
    return Path(download(PUBLISHED[model], "config.json")).parent


@functools.cache
def build_worker(workspace: Workspace, example: str) -> Path:
    """The example's modules, with a `main` that times them."""
    folder = shutil.copytree(EXAMPLES / example, workspace.folder / example)
    return workspace.build_rok(
        Path(shutil.copy(PROGRAMS / f"{example}_worker.rok", folder))
    )


def cases(workspace: Workspace) -> Iterator[Case]:
    for cores, where in CORES:
        start = functools.partial(prepare, workspace, cores)
        for model, title in [("gpt2", "GPT-2"), ("smollm2", "SmolLM2-135M")]:
            for kind, work in KINDS:
                yield Case(
                    f"{title}, {work}, {where}",
                    functools.partial(start, model, "generate", {"PyTorch": kind}),
                )
        peers = {"PyTorch": "pytorch", "ONNX Runtime": "onnx"}
        yield Case(
            f"ResNet-18, one image, {where}",
            functools.partial(start, "resnet18", "classify", peers),
        )


def prepare(
    workspace: Workspace, cores: int, model: str, example: str, peers: Mapping[str, str]
) -> list[Contender]:
    """Every contender's logits must agree with PyTorch's."""
    folder = folder_of(model)
    np.save(workspace.folder / "image.npy", random_inputs(x=(1, 224, 224, 3))["x"])
    commands: dict[str, Arguments] = {
        "rok": [build_worker(workspace, example), folder, peers["PyTorch"], "f32"]
    }
    for name, kind in peers.items():
        commands[name] = [
            sys.executable,
            "-W",
            "ignore",
            "-m",
            "benchmarks.model_peers",
            folder,
            kind,
        ]
    if example == "generate" and llama_cpp.is_installed():
        name = llama_cpp.name(workspace)
        commands[name] = llama_cpp.command(workspace, folder, peers["PyTorch"], "f32")
    workers, logits = start_all(workspace, cores, commands)
    for name, found in logits.items():
        # llama.cpp keeps its keys and values, and a table for GELU, in `f16`.
        share = 1e-2 if name.startswith("llama.cpp") else 1e-4
        check(name, found, logits["PyTorch"], share)
    return workers


def start_all(
    workspace: Workspace, cores: int, commands: Mapping[str, Arguments]
) -> tuple[list[Contender], dict[str, Array]]:
    """Also gives the logits of each."""
    workers: list[Contender] = []
    logits = {}
    with two_cores() if cores == 2 else contextlib.nullcontext():
        for name, command in commands.items():
            workers.append(PatientWorker(name, command, workspace.folder))
            logits[name] = np.load(workspace.folder / "result.npy")
    return workers, logits
