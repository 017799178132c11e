"""llama.cpp as a peer, from the prefix that `LLAMA_CPP` names. It gets the weights that rok does, in a GGUF file."""

import functools
import importlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.arrays import Array
from benchmarks.contenders import Arguments, output_of
from benchmarks.workspace import PROGRAMS, Workspace

TYPES = {"f32": "F32", "q8": "Q8_0", "q4": "Q4_0"}


def is_installed() -> bool:
    return bool(os.environ.get("LLAMA_CPP"))


def build_worker(workspace: Workspace) -> Path:
    prefix = Path(os.environ["LLAMA_CPP"]).resolve()
    options = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    return workspace.build_c(PROGRAMS / "llama_worker.c", *options, "-lllama", "-lggml")


def name(workspace: Workspace) -> str:
    """A build for any CPU is several times slower than one for this CPU, and must not pass for it."""
    has_avx = "AVX2 = 1" in output_of([build_worker(workspace)])
    return "llama.cpp" if has_avx else "llama.cpp without AVX2"


def command(workspace: Workspace, model: Path, kind: str, form: str) -> Arguments:
    return [build_worker(workspace), write_gguf(workspace, model, form), kind]


@functools.cache
def write_gguf(workspace: Workspace, model: Path, form: str) -> Path:
    gguf = importlib.import_module("gguf")
    config = json.loads((model / "config.json").read_text())
    family, path = config["model_type"], workspace.folder / f"{model.name}-{form}.gguf"
    writer = gguf.GGUFWriter(path, family)
    writer.add_tokenizer_model("none")
    writer.add_vocab_size(config["vocab_size"])
    layers = (describe_gpt2 if family == "gpt2" else describe_llama)(writer, config)
    writer.add_block_count(layers)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[family.upper()], layers)
    for key, array in weights(model, config):
        is_matrix = array.ndim == 2 and key != "wpe.weight"
        kind = gguf.GGMLQuantizationType[TYPES[form if is_matrix else "f32"]]
        stored = gguf.quants.quantize(np.ascontiguousarray(array), kind)
        name = names.get_name(key, try_suffixes=(".weight", ".bias"))
        writer.add_tensor(name, stored, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def describe_gpt2(writer: Any, config: dict[str, Any]) -> int:
    """Gives the number of layers, as `describe_llama` does."""
    writer.add_context_length(config["n_positions"])
    writer.add_embedding_length(config["n_embd"])
    writer.add_feed_forward_length(4 * config["n_embd"])
    writer.add_head_count(config["n_head"])
    writer.add_layer_norm_eps(config["layer_norm_epsilon"])
    return int(config["n_layer"])


def describe_llama(writer: Any, config: dict[str, Any]) -> int:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    return int(config["num_hidden_layers"])


def weights(model: Path, config: dict[str, Any]) -> Iterator[tuple[str, Array]]:
    """In `f32`, and laid out as llama.cpp wants them."""
    load_file = importlib.import_module("safetensors.torch").load_file
    for key, tensor in load_file(model / "model.safetensors").items():
        array = tensor.float().numpy()
        if ".c_" in key:
            yield key, array.T
        elif key.endswith(("q_proj.weight", "k_proj.weight")):
            # Its rotary positions turn neighbours, and not the two halves of a head.
            depth = config["hidden_size"] // config["num_attention_heads"]
            halves = array.reshape(-1, 2, depth // 2, array.shape[1])
            yield key, halves.swapaxes(1, 2).reshape(array.shape)
        elif not key.endswith(".attn.bias"):
            # That one is GPT-2's causal mask.
            yield key, array
