"""Runs `examples/generate` and `examples/classify`, the arguments, on real models, against transformers and timm."""

import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

# Imported by name, because the linters' environment does not have them.
hub, timm, torch, transformers = map(
    importlib.import_module, ["huggingface_hub", "timm", "torch", "transformers"]
)

GENERATE, CLASSIFY = sys.argv[1:]
TOKENS = 24
PROMPTS = [
    "The capital of France is",
    "Él pidió un café   crème à 12,50 € en 2024,  and she'd",
    "def add(a, b):\n    return  1234 +   5\n\n\n",
    "日本語の文章です。😀 हिन्दी",
    "<|im_start|>user\nWhat is 2 + 2?<|im_end|>\n<|im_start|>assistant\n",
]


def download(model: str, *files: str) -> Path:
    paths = [
        hub.hf_hub_download(model, file)
        for file in ("config.json", "model.safetensors", *files)
    ]
    return Path(paths[0]).parent


def check_generate(name: str) -> None:
    folder = download(name, "tokenizer.json", "generation_config.json")
    # From version 5, `AutoTokenizer` drops the rule for digits that SmolLM2's file has, and was trained with.
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(folder / "tokenizer.json")
    )
    model = transformers.AutoModelForCausalLM.from_pretrained(
        folder, dtype=torch.float32
    )
    for prompt in PROMPTS:
        inputs = tokenizer(prompt, return_tensors="pt")
        length = inputs.input_ids.shape[1]
        new = model.generate(**inputs, max_new_tokens=TOKENS, do_sample=False)[
            0, length:
        ]
        expected = tokenizer.decode(new, skip_special_tokens=True)
        command = [GENERATE, str(folder), prompt, "--tokens", str(TOKENS)]
        done = subprocess.run(command, capture_output=True, check=True)
        report = done.stderr.decode().splitlines()[-1]
        assert done.stdout.decode() == expected, (name, prompt, done.stdout, expected)
        assert (
            f"prompt: {length} tokens" in report
            and f"generated: {len(new)} tokens" in report
        ), (prompt, report)
        print(f"{name}: {report}")


def check_classify(name: str) -> None:
    folder = download(name)
    model = timm.create_model(f"local-dir:{folder}", pretrained=True).eval()
    for height, width in [(224, 224), (160, 251)]:
        waves = np.sin(np.outer(np.arange(height), np.arange(width)) / 200)
        image = (waves * np.array([2, -1, 0.5])[:, None, None]).astype(np.float32)[None]
        expected = model(torch.from_numpy(image))[0].detach().softmax(0).topk(5)
        with tempfile.NamedTemporaryFile(suffix=".npy") as file:
            np.save(file.name, image)
            printed = np.loadtxt(
                subprocess.check_output(
                    [CLASSIFY, folder, file.name], text=True
                ).splitlines()
            )
        assert list(printed[:, 0]) == expected.indices.tolist(), (printed, expected)
        np.testing.assert_allclose(printed[:, 1], expected.values, atol=2e-4)
        print(f"{name}: the top five of {height} by {width} pixels agree")


check_classify("timm/resnet18.a1_in1k")
check_generate("openai-community/gpt2")
check_generate("HuggingFaceTB/SmolLM2-135M-Instruct")
