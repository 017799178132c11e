"""SmolLM2-135M with `q8` and `q4` weights, against llama.cpp with the same blocks, on one core and on two."""

import functools
import importlib
import sys
from collections.abc import Iterator
from pydoc_data.topics import topics

import numpy as np

from benchmarks import llama_cpp
from benchmarks.arrays import check
from benchmarks.contenders import Arguments, output_of
from benchmarks.groups.models import CORES, KINDS, build_worker, folder_of, start_all
from benchmarks.model import BenchmarkError, Case, Contender
from benchmarks.workspace import Workspace

TEXT_TOKENS = 256
PERPLEXITY_TOLERANCE = 0.01


def cases(workspace: Workspace) -> Iterator[Case]:
    if not llama_cpp.is_installed():
        raise BenchmarkError(
            "the quant group needs llama.cpp: set LLAMA_CPP, as docs/benchmarks.md says"
        )
    for form in ["q8", "q4"]:
        for cores, where in CORES:
            for kind, work in KINDS:
                yield Case(
                    f"SmolLM2-135M in {form}, {work}, {where}",
                    functools.partial(prepare, workspace, cores, kind, form),
                    {llama_cpp.name(workspace): 1.0},
                    compares_memory=True,
                    memory_allowance=1.2,
                )


def commands(workspace: Workspace, kind: str, form: str) -> dict[str, Arguments]:
    model = folder_of("smollm2")
    return {
        "rok": [build_worker(workspace, "generate"), model, kind, form],
        llama_cpp.name(workspace): llama_cpp.command(workspace, model, kind, form),
    }


def prepare(workspace: Workspace, cores: int, kind: str, form: str) -> list[Contender]:
    compare_perplexities(workspace, form)
    workers, logits = start_all(workspace, cores, commands(workspace, kind, form))
    ours, theirs = logits.values()
    # An input that one side rounds up and the other down changes all that follows a little.
    check("rok", ours, theirs, 0.1)
    return workers


@functools.cache
def compare_perplexities(workspace: Workspace, form: str) -> None:
    """The text is the start of a page of Python's own help."""
    tokenizers = importlib.import_module("tokenizers")
    path = folder_of("smollm2", "tokenizer.json") / "tokenizer.json"
    tokenizer = tokenizers.Tokenizer.from_file(str(path))
    ids = tokenizer.encode(topics["execmodel"]).ids[:TEXT_TOKENS]
    np.save(workspace.folder / "text.npy", np.array(ids, np.uint64))
    found = []
    for command in commands(workspace, "text", form).values():
        output_of(command, workspace.folder)
        logits = np.load(workspace.folder / "result.npy")[:-1].astype(np.float64)
        losses = np.log(np.exp(logits).sum(1)) - logits[range(len(logits)), ids[1:]]
        found.append(np.exp(losses.mean()))
    words = f"Perplexity in {form}: {found[0]:.3f}, and llama.cpp's {found[1]:.3f}"
    if not abs(found[0] / found[1] - 1) <= PERPLEXITY_TOLERANCE:
        raise BenchmarkError(words)
    print(words, file=sys.stderr)
