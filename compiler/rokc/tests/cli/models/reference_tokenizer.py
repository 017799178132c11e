"""Byte-level BPE the slow and plain way, with the published regular expressions, and tiny vocabularies for it."""

import re
import sys
import unicodedata
from collections import Counter
from functools import cache
from itertools import pairwise
from typing import Any

GPT2_PATTERN = (
    r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
)
LLAMA_3_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False}
# For each style of tokenizer, its rule in `tokenizer.json` and the patterns that it applies in turn.
STYLES: dict[str, tuple[object, list[str]]] = {
    "gpt2": (BYTE_LEVEL, [GPT2_PATTERN]),
    "smollm": (
        {
            "type": "Sequence",
            "pretokenizers": [
                {"type": "Digits", "individual_digits": True},
                BYTE_LEVEL,
            ],
        },
        [r"\p{N}|[^\p{N}]+", GPT2_PATTERN],
    ),
    "llama3": (
        {
            "type": "Sequence",
            "pretokenizers": [
                {
                    "type": "Split",
                    "pattern": {"Regex": LLAMA_3_PATTERN},
                    "behavior": "Isolated",
                    "invert": False,
                },
                BYTE_LEVEL | {"use_regex": False},
            ],
        },
        [LLAMA_3_PATTERN],
    ),
}
START, END = "<|start|>", "<|end|>"
ADDED = [START, END, "<tag>", "<tag>s"]

PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
SPELLING = {byte: chr(byte) for byte in PRINTABLE} | {
    byte: chr(256 + n)
    for n, byte in enumerate(sorted(set(range(256)) - set(PRINTABLE)))
}


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Python's `re` has no `\\p`, so the characters are listed."""
    for group in "LN":
        members = (chr(code) for code in range(min(sys.maxunicode, 0x10000)))
        listed = "".join(c for c in members if unicodedata.category(c)[0] == group)
        pattern = re.sub(rf"\\p\{{{group}\}}(?=[^\[]*\])", listed, pattern)
        pattern = pattern.replace(rf"\p{{{group}}}", f"[{listed}]")
    return re.compile(pattern)


def spelt(text: str) -> list[str]:
    return [SPELLING[byte] for byte in text.encode()]


def merge(parts: list[str], pair: tuple[str, str]) -> list[str]:
    result: list[str] = []
    for part in parts:
        if result and (result[-1], part) == pair:
            result[-1] += part
        else:
            result.append(part)
    return result


class Tokenizer:
    def __init__(self, style: str, corpus: str) -> None:
        """Learns merges across the ends of words too, so that a word that is cut wrongly gets other tokens."""
        self.style = style
        self.merges: list[tuple[str, str]] = []
        parts = spelt(corpus)
        for _ in range(200):
            self.merges.append(Counter(pairwise(parts)).most_common(1)[0][0])
            parts = merge(parts, self.merges[-1])
        self.vocabulary = list(
            dict.fromkeys([*SPELLING.values(), *map("".join, self.merges)])
        )
        self.tokens = self.vocabulary + ADDED

    def file(self) -> dict[str, Any]:
        is_new = self.style == "llama3"
        template = {
            "type": "TemplateProcessing",
            "single": [{"SpecialToken": {"id": START}}, {"Sequence": {"id": "A"}}],
            "special_tokens": {START: {"ids": [self.tokens.index(START)]}},
        }
        return {
            "added_tokens": [
                {
                    "id": self.tokens.index(token),
                    "content": token,
                    "special": token in (START, END),
                }
                for token in ADDED
            ],
            "pre_tokenizer": STYLES[self.style][0],
            "post_processor": {"type": "Sequence", "processors": [BYTE_LEVEL, template]}
            if is_new
            else None,
            "decoder": BYTE_LEVEL,
            "model": {
                "vocab": {token: n for n, token in enumerate(self.vocabulary)},
                "merges": self.merges
                if is_new
                else [" ".join(pair) for pair in self.merges],
                "ignore_merges": is_new,
            },
        }

    def encode(self, text: str) -> list[int]:
        tokens = [START] if self.style == "llama3" else []
        added = "|".join(map(re.escape, sorted(ADDED, key=len, reverse=True)))
        for piece in re.split(f"({added})", text):
            tokens += [piece] if piece in ADDED else self.plain_tokens(piece)
        return [self.tokens.index(token) for token in tokens]

    def plain_tokens(self, text: str) -> list[str]:
        words = [text]
        for pattern in STYLES[self.style][1]:
            words = [part for word in words for part in compiled(pattern).findall(word)]
        tokens = []
        for parts in map(spelt, words):
            if self.style == "llama3" and "".join(parts) in self.vocabulary:
                parts = ["".join(parts)]
            while pairs := [pair for pair in self.merges if pair in pairwise(parts)]:
                parts = merge(parts, pairs[0])
            tokens += parts
        return tokens

    def decode(self, ids: list[int]) -> str:
        byte_of = {letter: byte for byte, letter in SPELLING.items()}
        letters = "".join(
            self.tokens[n] for n in ids if self.tokens[n] not in (START, END)
        )
        return bytes(byte_of[letter] for letter in letters).decode(errors="replace")
