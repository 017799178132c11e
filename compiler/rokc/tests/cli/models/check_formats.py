"""Has `rewrite.rok`, the argument, read and write seeded random files."""

import io
import json
import random
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import weights

ROUNDS = 40
CHARACTERS = 'ab "\\/\n\t\x00\x1f\x7fé\u2028漢😀'
chance = random.Random(1)


def rewrite(paths: list[Path]) -> None:
    subprocess.run([sys.argv[1], *paths], check=True)


def text() -> str:
    return "".join(chance.choices(CHARACTERS, k=chance.randrange(6)))


def value(depth: int) -> object:
    length = chance.randrange(6)
    match chance.randrange(8 if depth else 5):
        case 0:
            return chance.choice([None, True, False, -(2**63), 2**64 - 1, 1e16, -0.0])
        case 1:
            return chance.getrandbits(chance.randrange(64)) * chance.choice([1, -1])
        case 2:
            number = struct.unpack("d", chance.randbytes(8))[0]
            return number if np.isfinite(number) else 5e-324
        case 3:
            return chance.random() * 10 ** chance.randrange(-6, 18)
        case 4:
            return text()
        case 5:
            return [value(depth - 1) for _ in range(length)]
        case _:
            return {text(): value(depth - 1) for _ in range(length)}


def check_json() -> None:
    values = {Path(f"{n}.json"): [value(5) for _ in range(9)] for n in range(ROUNDS)}
    values[Path("large.json")] = [{f"{text()}{n}": n for n in range(50_000)}]
    for path, written in values.items():
        path.write_text(json.dumps(written, ensure_ascii=chance.random() < 0.5))
    rewrite(list(values))
    for path, written in values.items():
        # Unlike `==`, this tells 1 from 1.0, and sees the order of members.
        assert repr(json.loads(path.read_text())) == repr(written), path


def matrix(dtype: str) -> weights.Array:
    shape = (chance.randrange(5), chance.randrange(9))
    element = np.dtype(weights.DTYPES[dtype])
    data = chance.randbytes(shape[0] * shape[1] * element.itemsize)
    if dtype == "BOOL":
        data = bytes(byte % 2 for byte in data)
    return np.frombuffer(data, element).reshape(shape)


def check_safetensors() -> None:
    files = {}
    for n in range(ROUNDS):
        dtypes = chance.sample(list(weights.DTYPES), len(weights.DTYPES))
        tensors = {f"{text()}{dtype}": (dtype, matrix(dtype)) for dtype in dtypes}
        files[Path(f"{n}.safetensors")] = tensors | {"scalar": ("I64", np.array(n + 1))}
        tensors["scalar"] = ("I64", np.array(n))
        weights.save(Path(f"{n}.safetensors"), tensors, spaces=n)
    rewrite(list(files))
    for path, tensors in files.items():
        found, metadata = weights.load(path)
        assert metadata == {"format": "pt", "rewritten": "yes"}
        assert found.keys() == tensors.keys()
        for name, (dtype, array) in tensors.items():
            wanted = array if dtype == "F8_E4M3" else array.T
            assert (found[name][0], found[name][1].shape) == (dtype, wanted.shape)
            assert found[name][1].tobytes() == wanted.tobytes(), (path, name)


def check_npy() -> None:
    expected = {}
    for n in range(ROUNDS):
        shape = [chance.randrange(1, 6) for _ in range(4)] if n else [3, 5, 300, 300]
        array = np.random.default_rng(n).integers(-(2**31), 2**31, shape, np.int32)
        order, byte_order = chance.choice(("C", "F")), chance.choice("<>")
        stored = array.astype(f"{byte_order}i4")
        np.save(f"{n}.npy", np.asfortranarray(stored) if order == "F" else stored)
        expected[Path(f"{n}.npy")] = plain = io.BytesIO()
        np.save(plain, array)
    np.save("scalar.npy", np.array(1.5, ">f2"))
    expected[Path("scalar.npy")] = plain = io.BytesIO()
    np.save(plain, np.float16(1.5))
    rewrite(list(expected))
    for path, plain in expected.items():
        assert path.read_bytes() == plain.getvalue(), path


check_json()
check_safetensors()
check_npy()
