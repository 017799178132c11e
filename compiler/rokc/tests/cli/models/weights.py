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
