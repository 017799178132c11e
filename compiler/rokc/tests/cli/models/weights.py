"""The safetensors format, written from its description, and random weights in it."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# The format's name for a type, and an array that holds the bits.
Stored = tuple[str, Array]

DTYPES = {"BOOL": "?", "BF16": "u2", "F8_E4M3": "u1"} | {
    f"{kind.upper()}{8 * size}": f"{kind}{size}"
    for kind, sizes in [("u", (1, 2, 4, 8)), ("i", (1, 2, 4, 8)), ("f", (2, 4, 8))]
    for size in sizes
}


def save(path: Path, tensors: dict[str, Stored], spaces: int = 0) -> None:
    """Aligns nothing, as in the files of older writers."""
    header: dict[str, object] = {"__metadata__": {"format": "pt"}}
    data = b""
    for name, (dtype, array) in tensors.items():
        offsets = [len(data), len(data) + array.nbytes]
        header[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": offsets}
        data += array.tobytes()
    text = json.dumps(header).encode() + b" " * spaces
    path.write_bytes(len(text).to_bytes(8, "little") + text + data)


def load(path: Path) -> tuple[dict[str, Stored], dict[str, str]]:
    """Insists that the tensors are aligned, and cover the data."""
    contents = path.read_bytes()
    data_start = 8 + int.from_bytes(contents[:8], "little")
    header = json.loads(contents[8:data_start])
    metadata = header.pop("__metadata__")
    tensors = {}
    at = data_start
    for name, entry in sorted(header.items(), key=lambda item: item[1]["data_offsets"]):
        start, end = (data_start + offset for offset in entry["data_offsets"])
        array = np.frombuffer(contents[start:end], DTYPES[entry["dtype"]])
        assert start == at and start % array.itemsize == 0, name
        tensors[name] = (entry["dtype"], array.reshape(entry["shape"]))
        at = end
    assert at == len(contents)
    return tensors, metadata


class RandomWeights:
    """Makes each weight when it is first asked for, with values that its stored type holds exactly."""

    def __init__(self, dtype: str, prefix: str = "") -> None:
        self.dtype, self.prefix = dtype, prefix
        self.random = np.random.default_rng(4)
        self.values: dict[str, Array] = {}
        self.stored: dict[str, Stored] = {}

    def __call__(
        self, name: str, *shape: int, center: float = 0, scale: float = 0.5
    ) -> Array:
        if name not in self.values:
            values = self.random.normal(center, scale, shape).astype(np.float32)
            if self.dtype == "BF16":
                stored = (values.view(np.uint32) >> 16).astype(np.uint16)
                values = (stored.astype(np.uint32) << 16).view(np.float32)
            else:
                stored = values = values.astype(DTYPES[self.dtype])
            self.values[name] = values.astype(np.float64)
            self.stored[self.prefix + name] = (self.dtype, stored)
        return self.values[name]

    def save(self, folder: Path, config: object) -> None:
        folder.mkdir()
        save(folder / "model.safetensors", self.stored)
        (folder / "config.json").write_text(json.dumps(config))
