"""Runs `examples/generate`, the argument, on tiny random models, against numpy with no cache."""

import json
import random
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from reference_tokenizer import ADDED, END, START, Tokenizer
from weights import Array, RandomWeights

WIDTH, HEADS, LAYERS, CONTEXT, TOKENS = 32, 8, 2, 96, 12
PIECES = [
    *"ab s'.!\n\t\r12",
    *ADDED,
    "  ",
    "'s",
    "'LL",
    "é",
    "e\u0301",
    "की",
    "漢",
    "😀",
    "²",
    "Ⅷ",
    "\xa0",
    "1234",
]
chance = random.Random(2)

Forward = Callable[[list[int]], Array]
Weight = Callable[..., Array]
# What a product with a weight makes of its input first.
Reading = Callable[[Array], Any]


def attend(q: Array, k: Array, v: Array) -> Array:
    """The axes are token, head and depth."""
    k, v = (np.repeat(x, q.shape[1] // k.shape[1], axis=1) for x in (k, v))
    scores = np.einsum("qhd,khd->hqk", q, k) / np.sqrt(q.shape[2])
    shares = np.exp(scores) * np.tri(len(q))
    mixed: Array = np.einsum("hqk,khd->qhd", shares / shares.sum(-1, keepdims=True), v)
    return mixed.reshape(len(q), -1)


def gpt2(weight: Weight, read: Reading, size: int, config: dict[str, Any]) -> Forward:
    config |= {
        "model_type": "gpt2",
        "n_embd": WIDTH,
        "n_head": HEADS,
        "n_layer": LAYERS,
    }

    def norm(x: Array, name: str) -> Any:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(
            x.var(-1, keepdims=True) + config["layer_norm_epsilon"]
        )
        return x * weight(f"{name}.weight", WIDTH) + weight(f"{name}.bias", WIDTH)

    def dense(x: Array, name: str, outputs: int) -> Any:
        return read(x) @ weight(f"{name}.weight", x.shape[1], outputs) + weight(
            f"{name}.bias", outputs
        )

    def forward(ids: list[int]) -> Any:
        table = weight("wte.weight", size, WIDTH)
        x = table[ids] + weight("wpe.weight", CONTEXT, WIDTH)[: len(ids)]
        for name in (f"h.{layer}" for layer in range(LAYERS)):
            qkv = dense(norm(x, f"{name}.ln_1"), f"{name}.attn.c_attn", 3 * WIDTH)
            mixed = attend(*qkv.reshape(len(ids), 3, HEADS, -1).swapaxes(0, 1))
            x = x + dense(mixed, f"{name}.attn.c_proj", WIDTH)
            h = dense(norm(x, f"{name}.ln_2"), f"{name}.mlp.c_fc", 64)
            h = h / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (h + 0.044715 * h**3)))
            x = x + dense(h, f"{name}.mlp.c_proj", WIDTH)
        return table @ read(norm(x, "ln_f")[-1])

    return forward


def frequencies(depth: int, config: dict[str, Any]) -> Any:
    rope = config.get("rope_parameters", config)
    plain = rope["rope_theta"] ** (-np.arange(0, depth, 2) / depth)
    if rope.get("rope_type") != "llama3":
        return plain
    turns = rope["original_max_position_embeddings"] * plain / (2 * np.pi)
    kept = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [0, 1])
    return plain * (kept + (1 - kept) / rope["factor"])


def llama(weight: Weight, read: Reading, size: int, config: dict[str, Any]) -> Forward:
    config |= {
        "model_type": "llama",
        "hidden_size": WIDTH,
        "num_attention_heads": HEADS,
    }
    config |= {"num_hidden_layers": LAYERS, "max_position_embeddings": CONTEXT}
    depth, groups = (
        config.get("head_dim", WIDTH // HEADS),
        config.get("num_key_value_heads", HEADS),
    )

    def norm(x: Array, name: str) -> Any:
        return (
            x
            / np.sqrt((x * x).mean(-1, keepdims=True) + config["rms_norm_eps"])
            * weight(f"{name}.weight", WIDTH)
        )

    def linear(x: Array, name: str, outputs: int) -> Any:
        has_bias = config.get("attention_bias") and "attn" in name
        bias = weight(f"{name}.bias", outputs) if has_bias else 0
        return read(x) @ weight(f"{name}.weight", outputs, x.shape[1]).T + bias

    def turn(x: Array) -> Array:
        angles = np.arange(len(x))[:, None, None] * frequencies(depth, config)
        turned = (x[..., : depth // 2] + 1j * x[..., depth // 2 :]) * np.exp(
            1j * angles
        )
        return np.concatenate([turned.real, turned.imag], -1)

    def forward(ids: list[int]) -> Any:
        table = weight("model.embed_tokens.weight", size, WIDTH)
        x = table[ids]
        for name in (f"model.layers.{layer}" for layer in range(LAYERS)):
            h = norm(x, f"{name}.input_layernorm")
            q, k, v = (
                linear(h, f"{name}.self_attn.{letter}_proj", count * depth).reshape(
                    len(ids), count, depth
                )
                for letter, count in zip("qkv", [HEADS, groups, groups], strict=True)
            )
            x = x + linear(
                attend(turn(q), turn(k), v), f"{name}.self_attn.o_proj", WIDTH
            )
            h = norm(x, f"{name}.post_attention_layernorm")
            gate, up = (
                linear(h, f"{name}.mlp.{part}_proj", 64) for part in ("gate", "up")
            )
            x = x + linear(
                gate / (1 + np.exp(-gate)) * up, f"{name}.mlp.down_proj", WIDTH
            )
        head = (
            table
            if config.get("tie_word_embeddings")
            else weight("lm_head.weight", size, WIDTH)
        )
        return head @ read(norm(x, "model.norm")[-1])

    return forward


def rounded(rows: Array, form: str) -> Any:
    """What is left of a matrix in bf16, or in ggml's blocks."""
    blocks = rows.astype(np.float32).reshape(-1, 32)
    if form == "bf16":
        fraction, exponent = np.frexp(rows)
        return np.ldexp(np.round(fraction * 256) / 256, exponent)
    extreme = np.take_along_axis(blocks, abs(blocks).argmax(1)[:, None], 1)
    scale = abs(extreme) / 127 if form == "q8" else extreme / -8
    steps = blocks * (1 / scale)
    if form == "q8":
        steps = np.trunc(steps + np.copysign(np.float64(0.5), steps))
    else:
        steps = np.minimum(np.trunc(steps + 8.5), 15) - 8
    return (steps * scale.astype(np.float16).astype(float)).reshape(rows.shape)


def in_bytes(x: Array) -> Any:
    """What is left of the input of a quantized matrix."""
    blocks = x.reshape(-1, 32)
    scale = abs(blocks).max(1, keepdims=True) / 127
    return (np.round(blocks / scale) * scale).reshape(x.shape)


def in_form(weight: Weight, form: str) -> Weight:
    @cache
    def converted(name: str, *shape: int) -> Any:
        exact = weight(name, *shape)
        if form in ("", "f32") or len(shape) == 1 or name == "wpe.weight":
            return exact
        return rounded(exact.T, form).T if ".c_" in name else rounded(exact, form)

    return converted


def run(*arguments: object) -> tuple[int, str, str]:
    done = subprocess.run(
        [sys.argv[1], *map(str, arguments)], capture_output=True, check=False
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def continuations(
    forward: Forward, ids: list[int], endings: list[int], margin: float, count: int
) -> Iterator[list[int]]:
    """The greedy one, and then those with a token that is within `margin` of the best."""
    if count == 0 or len(ids) > CONTEXT:
        yield []
        return
    logits = forward(ids)
    close = np.flatnonzero(logits >= logits.max() - margin).tolist()
    for token in sorted(close, key=lambda token: -logits[token]):
        left = 0 if token in endings else count - 1
        for rest in continuations(forward, [*ids, token], endings, margin, left):
            yield [token, *rest]


def check_prompt(
    command: list[object],
    forward: Forward,
    tokenizer: Tokenizer,
    endings: list[int],
    prompt: str,
) -> int:
    """Gives how many tokens were compared."""
    ids = tokenizer.encode(prompt) or [tokenizer.tokens.index(START)]
    code, text, report = run(*command, prompt, "--tokens", TOKENS)
    assert code == 0, (command, prompt, report)
    # `f32` may round one input of a quantized matrix to the next level, and then many that follow.
    margin = 0.15 if command[-1] in ("q8", "q4") else 1e-3
    for new in continuations(forward, ids, endings, margin, TOKENS):
        expected = tokenizer.decode([token for token in new if token not in endings])
        last_line = rf"prompt: {len(ids)} tokens, [\d.]+ ms; generated: {len(new)} tokens, [\d.]+ ms"
        if text == expected and re.fullmatch(last_line, report.splitlines()[-1]):
            return len(new)
    raise AssertionError((command, prompt, text, report))


def check_model(
    name: str, style: str, weight: RandomWeights, config: dict[str, Any]
) -> None:
    tokenizer = Tokenizer(
        style, "".join(chance.choices([p for p in PIECES if p not in ADDED], k=2500))
    )
    family = gpt2 if style == "gpt2" else llama
    family(weight, np.asarray, len(tokenizer.tokens), config)([0])
    endings = [
        tokenizer.tokens.index(END),
        *(range(0, 400, 50) if style == "llama3" else []),
    ]
    config |= {
        "bos_token_id": tokenizer.tokens.index(START),
        "eos_token_id": endings if endings[1:] else endings[0],
    }
    folder = Path(name)
    weight.save(folder, config)
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer.file()))
    prompts = [
        "",
        "<tag>" * (CONTEXT - 3),
        *("".join(chance.choices(PIECES, k=n % 14)) for n in range(40)),
    ]
    for form in ["", "f32", "bf16", "q8", "q4"] if name in ("gpt2", "smollm") else [""]:
        read: Reading = in_bytes if form in ("q8", "q4") else np.asarray
        forward = family(in_form(weight, form), read, len(tokenizer.tokens), config)
        command: list[object] = [folder, "--weights", form] if form else [folder]
        chosen = prompts[-6:] if form else prompts
        compared = sum(
            check_prompt(command, forward, tokenizer, endings, prompt)
            for prompt in chosen
        )
        assert compared > len(chosen) * TOKENS / 2, compared


def check_refusal(code: int, words: str, *arguments: object) -> None:
    found = run(*arguments)
    assert found[:2] == (code, "") and words in found[2], found


LLAMA_3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
}
LLAMA_3_ROPE |= {"high_freq_factor": 4.0, "original_max_position_embeddings": 64}

check_model("gpt2", "gpt2", RandomWeights("F32"), {"layer_norm_epsilon": 0.01})
check_model(
    "prefixed",
    "gpt2",
    RandomWeights("F16", "transformer."),
    {"layer_norm_epsilon": 1e-5},
)
check_model(
    "smollm",
    "smollm",
    RandomWeights("BF16"),
    {
        "num_key_value_heads": 2,
        "rms_norm_eps": 0.01,
        "rope_theta": 100,
        "tie_word_embeddings": True,
    },
)
check_model(
    "llama3",
    "llama3",
    RandomWeights("F16"),
    {
        "head_dim": 10,
        "rms_norm_eps": 1e-5,
        "rope_parameters": LLAMA_3_ROPE,
        "attention_bias": True,
    },
)

check_refusal(2, "usage", "gpt2", "a", "--tokens", "many")
check_refusal(2, "usage", "gpt2", "a", "--weights", "q3")
check_refusal(1, "o_proj.weight` cannot be quantized", "llama3", "a", "--weights", "q8")
check_refusal(1, f"the model takes at most {CONTEXT}", "gpt2", "<tag>" * (CONTEXT + 1))
check_refusal(1, "absent/config.json: No such file", "absent", "a")
Path("gpt2/tokenizer.json").unlink()
check_refusal(1, "gpt2/tokenizer.json: No such file", "gpt2", "a")
Path("gpt2/config.json").write_text('{"model_type": "bert"}')
check_refusal(1, "the architecture `bert` is unknown", "gpt2", "a")
Path("llama3/config.json").write_text('{"model_type": "llama"}')
check_refusal(1, "llama3/config.json: `num_attention_heads` is missing", "llama3", "a")
scaled = json.loads(Path("smollm/config.json").read_text()) | {
    "rope_scaling": {"type": "yarn"}
}
Path("smollm/config.json").write_text(json.dumps(scaled))
check_refusal(1, "yarn", "smollm", "a")
