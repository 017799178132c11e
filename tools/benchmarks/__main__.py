"""The command line."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import report
from benchmarks.groups import GROUPS, HEAVY
from benchmarks.measure import measure
from benchmarks.model import BenchmarkError, Comparison
from benchmarks.workspace import Workspace

ROOT = Path(__file__).resolve().parents[2]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tools/bench",
        description="Measures rok beside its peers, in turns.",
    )
    parser.add_argument(
        "groups",
        nargs="*",
        metavar="GROUP",
        help=f"some of {', '.join(GROUPS)} (default: all but {', '.join(HEAVY)})",
    )
    parser.add_argument(
        "--only",
        default="",
        metavar="TEXT",
        help="only the cases with this in their name",
    )
    parser.add_argument(
        "--rounds",
        type=int,
        default=15,
        help="turns for each contender (default: %(default)s)",
    )
    parser.add_argument(
        "--rokc",
        type=Path,
        help="the compiler to measure (default: build this checkout's)",
    )
    parser.add_argument(
        "--chart", type=Path, metavar="FILE", help="also draw the ratios as an SVG"
    )
    options = parser.parse_args()
    if unknown := [name for name in options.groups if name not in GROUPS]:
        parser.error(
            f"there is no group {unknown[0]}; the groups are {', '.join(GROUPS)}"
        )
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def build_compiler() -> Path:
    subprocess.run(
        ["cargo", "build", "--release", "--package", "rokc"], cwd=ROOT, check=True
    )
    return ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "rokc"


def run_group(
    name: str, workspace: Workspace, options: argparse.Namespace
) -> list[Comparison]:
    results: list[Comparison] = []
    for case in GROUPS[name](workspace):
        if options.only in case.name:
            measured = measure(case, options.rounds)
            heading = [] if results else [f"\n### {name}\n", report.HEADER]
            print(*heading, *map(report.row, measured), sep="\n", flush=True)
            results += measured
    if summary := report.summary(results):
        print(f"\n{summary}")
    return results


def main() -> None:
    options = parse_options()
    rokc = options.rokc.resolve() if options.rokc else build_compiler()
    # Every contender inherits this.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(rokc, Path(folder))
        try:
            results = [
                result
                for name in options.groups
                or [each for each in GROUPS if each not in HEAVY]
                for result in run_group(name, workspace, options)
            ]
        except BenchmarkError as error:
            sys.exit(f"tools/bench: {error}")
    if not results:
        sys.exit(f"tools/bench: no case has {options.only!r} in its name")
    if options.chart:
        options.chart.write_text(report.chart(results))


if __name__ == "__main__":
    main()
