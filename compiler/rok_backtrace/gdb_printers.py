"""Prints rok's values in gdb, and selects the user's frame at a panic.

Each program with debug info carries this script. It reads the members that `debug_types.rs` names.
"""

import struct
from collections.abc import Iterable, Iterator
from typing import Any

import gdb  # type: ignore[import-untyped]

# A value that is not set yet may claim any length.
MOST_ELEMENTS = 1 << 32
# Along a longer axis of a tensor, only the ends are shown.
LONGEST_AXIS = 8


class RokCollection:
    def __init__(self, title: str, parts: Iterable[Any], hint: str = "array") -> None:
        self.title, self.parts, self.hint = title, parts, hint

    def to_string(self) -> str:
        return self.title

    def children(self) -> Iterator[tuple[str, Any]]:
        return ((f"[{index}]", part) for index, part in enumerate(self.parts))

    def display_hint(self) -> str:
        return self.hint


class RokValue:
    def __init__(self, shown: Any) -> None:
        self.shown = shown

    def to_string(self) -> Any:
        return self.shown


def rok_count(value: Any) -> int:
    return min(int(value), MOST_ELEMENTS)


def rok_entries(table: Any) -> Iterator[Any]:
    header = table["header"]
    entries = (
        header["data"][at]
        for at in range(rok_count(header["start"]), rok_count(header["end"]))
    )
    return (entry for entry in entries if int(entry["tag"]) != 0)


def rok_element(value: Any) -> str:
    if value.type.name == "f16":
        return f"{struct.unpack('<e', struct.pack('<H', int(value)))[0]:.4g}"
    if value.type.name == "bf16":
        return f"{struct.unpack('<f', struct.pack('<I', int(value) << 16))[0]:.3g}"
    return f"{float(value):.7g}" if value.type.name == "f32" else str(value)


def rok_rows(start: Any, axes: list[tuple[int, int]]) -> str:
    if not axes:
        return rok_element(start.dereference())
    (extent, stride), inner = axes[0], axes[1:]
    shown = (
        range(extent)
        if extent <= LONGEST_AXIS
        else [0, 1, 2, None, extent - 3, extent - 2, extent - 1]
    )
    return (
        "["
        + ", ".join(
            "..." if at is None else rok_rows(start + at * stride, inner)
            for at in shown
        )
        + "]"
    )


def rok_tensor(value: Any) -> str:
    rank = value["extents"].type.sizeof // 8
    axes = [
        (int(value["extents"][axis]), int(value["strides"][axis]))
        for axis in range(rank)
    ]
    shape = tuple(extent for extent, _ in axes)
    return f"{value.type.name.split('<')[0]}{shape} = {rok_rows(value['data'] + value['offset'], axes)}"


def rok_variant(value: Any, names: list[str]) -> Any:
    tags = {case.enumval: case.name for case in value["tag"].type.fields()}
    untagged = [name for name in names[1:] if name not in tags.values()]
    name = tags.get(int(value["tag"]), untagged[0] if untagged else "<not set>")
    return value[name] if name in names[1:] else name


def rok_printer(value: Any) -> RokCollection | RokValue | None:
    kind = value.type.strip_typedefs()
    if kind.code != gdb.TYPE_CODE_STRUCT or kind.name is None:
        return None
    name, members = kind.name.split("<")[0], [field.name for field in kind.fields()]
    if members == ["data", "offset", "extents", "strides"]:
        return RokValue(rok_tensor(value))
    if members[:1] == ["tag"] and value["tag"].type.name == "Variant":
        return RokValue(rok_variant(value, members))
    if name in ("List", "Deque") and members == ["header"]:
        header = value["header"]
        length, capacity = rok_count(header["len"]), max(int(header["capacity"]), 1)
        head = int(header["head"]) if name == "Deque" else 0
        return RokCollection(
            f"{name}({length})",
            (header["data"][(head + at) % capacity] for at in range(length)),
        )
    if name == "Slice" and members[:3] == ["data", "len", "stride"]:
        length, stride = rok_count(value["len"]), int(value["stride"])
        return RokCollection(
            f"Slice({length})", (value["data"][at * stride] for at in range(length))
        )
    if (name, members) == ("Dict", ["table"]):
        pairs = (
            entry[part]
            for entry in rok_entries(value["table"])
            for part in ("key", "value")
        )
        return RokCollection(f"Dict({value['table']['header']['len']})", pairs, "map")
    if (name, members) == ("Set", ["members"]):
        table = value["members"]["table"]
        return RokCollection(
            f"Set({table['header']['len']})",
            (entry["key"] for entry in rok_entries(table)),
        )
    if (name, members) == ("StrBuf", ["bytes"]):
        header = value["bytes"]["header"]
        return RokValue(header["data"].lazy_string("utf-8", rok_count(header["len"])))
    return None


def rok_lookup(value: Any) -> RokCollection | RokValue | None:
    try:
        return rok_printer(value)
    except gdb.error:
        # Its memory cannot be read, or it is a type of the user's with the name of one of the library's.
        return None


def rok_on_stop(_event: Any) -> None:
    frame = gdb.newest_frame()
    if frame.name() != "rok_panic":
        return
    while frame := frame.older():
        source = frame.find_sal().symtab
        if (
            source is not None
            and source.filename.endswith(".rok")
            and "<stdlib>" not in source.filename
        ):
            gdb.execute(f"frame {frame.level()}")
            return


gdb.current_objfile().pretty_printers.append(rok_lookup)
gdb.events.stop.connect(rok_on_stop)
