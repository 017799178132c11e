"""Builds the programs of a run, in a scratch folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from benchmarks.contenders import Arguments, output_of

PROGRAMS = Path(__file__).parent / "programs"


@dataclass(frozen=True)
class Workspace:
    rokc: Path
    folder: Path

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def write_all(self, folder: str, files: Mapping[str, str]) -> Path:
        for name, text in files.items():
            self.write(f"{folder}/{name}", text)
        return self.folder / folder

    def rok_command(self, source: Path, executable: Path) -> Arguments:
        """Builds an optimized program for this CPU."""
        options = ["--release", "-q", "-C", "target-cpu=native"]
        return [
            self.rokc,
            "build",
            *options,
            "--target-dir",
            self.folder / "target",
            "-o",
            executable,
            source,
        ]

    def build_rok(self, source: Path) -> Path:
        executable = self.folder / f"{source.stem}-rok"
        output_of(self.rok_command(source, executable))
        return executable

    def build_c(self, source: Path, *options: str | Path) -> Path:
        """Builds a C program for this CPU, once."""
        executable = self.folder / f"{source.stem}-c"
        if not executable.exists():
            output_of(
                [
                    "clang-22",
                    "-O3",
                    "-march=native",
                    "-o",
                    executable,
                    source,
                    *options,
                    "-lm",
                ]
            )
        return executable
