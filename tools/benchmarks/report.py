"""Results as a Markdown table and as a chart."""

import math
import statistics
from collections.abc import Sequence
from html import escape

from benchmarks.model import Comparison

HEADER = "| Case | Peer | rok | Peer's time | Speed ratio | Target |\n| --- | --- | ---: | ---: | ---: | ---: |"


def duration(seconds: float, operations: int | None) -> str:
    # Rounded first, so that 999.7 ms becomes 1 s.
    seconds_shown = float(f"{seconds:.3g}")
    units = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"))
    scale, unit = next(
        (pair for pair in units if seconds_shown >= pair[0]), (1e-9, "ns")
    )
    rate = f" ({operations / seconds / 1e9:.0f} GFLOP/s)" if operations else ""
    return f"{seconds / scale:.3g} {unit}{rate}"


def row(result: Comparison) -> str:
    target = (
        ""
        if result.target is None
        else f"{result.target:g}{', missed' if result.is_short else ''}"
    )
    times = [
        duration(seconds, result.operations)
        for seconds in (result.seconds, result.peer_seconds)
    ]
    for place, size in enumerate(result.memory or ()):
        times[place] += f" ({size / 1e6:.0f} MB)"
    return f"| {' | '.join([result.case, result.peer, *times, f'{result.ratio:.2f}', target])} |"


def summary(results: Sequence[Comparison]) -> str:
    lines = []
    for rival in dict.fromkeys(result.rival for result in results):
        ratios = [result.ratio for result in results if result.rival == rival]
        if len(ratios) > 1:
            lines.append(
                f"Against {rival}: geometric mean {statistics.geometric_mean(ratios):.2f}, least {min(ratios):.2f}."
            )
    return "\n".join(lines)


def chart(results: Sequence[Comparison]) -> str:
    """An SVG of the ratios, as bars from 1 on a logarithmic axis."""
    line, top, axis, doubling = 20, 50, 480, 90
    width, height = axis + 3 * doubling + 50, top + line * len(results) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        '<text x="10" y="20" font-size="14">Speed of rok as a multiple of its peer\'s</text>',
    ]
    for power in range(-1, 4):
        x = axis + power * doubling
        parts.append(
            f'<line x1="{x}" x2="{x}" y1="{top - 6}" y2="{height}" stroke="{"#ddd" if power else "#333"}"/>'
        )
        parts.append(
            f'<text x="{x}" y="{top - 10}" text-anchor="middle">{2.0**power:g}</text>'
        )
    for place, result in enumerate(results):
        y, length = (
            top + place * line,
            doubling * min(max(math.log2(result.ratio), -1), 3),
        )
        colour = "#2a7ab9" if length >= 0 else "#c8553d"
        parts.append(
            f'<text x="10" y="{y + 12}">{escape(f"{result.case} / {result.peer}")}</text>'
        )
        parts.append(
            f'<rect x="{axis + min(length, 0):.0f}" y="{y + 2}" width="{abs(length):.0f}" height="13" fill="{colour}"/>'
        )
        parts.append(
            f'<text x="{axis + max(length, 0) + 4:.0f}" y="{y + 12}">{result.ratio:.2f}</text>'
        )
    return "\n".join([*parts, "</svg>\n"])
