"""The kinds of contender: a Python function, a whole command, and a program that times itself."""

import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.model import BenchmarkError

Arguments = Sequence[str | Path]


def output_of(command: Arguments, folder: Path | None = None) -> str:
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise BenchmarkError(
            f"{' '.join(map(str, command))} exited with {done.returncode}:\n{done.stderr}"
        )
    return done.stdout


@dataclass(frozen=True)
class Function:
    name: str
    work: Callable[[], object]

    def seconds(self, repetitions: int) -> float:
        start = time.perf_counter()
        for _ in range(repetitions):
            self.work()
        return time.perf_counter() - start

    def close(self) -> None:
        pass


@dataclass(frozen=True)
class Discounted(Function):
    """A function whose time leaves out the fixed cost of calling it."""

    seconds_to_call: float

    def seconds(self, repetitions: int) -> float:
        return super().seconds(repetitions) - repetitions * self.seconds_to_call


@dataclass(frozen=True)
class Command(Function):
    arguments: Arguments

    def peak_bytes(self) -> int:
        """The resident memory of the largest of its processes."""
        # A child of this process would be charged for the memory that it was forked with.
        timed: Arguments = [
            "time",
            "--format=%M",
            "--output=/dev/stdout",
            *self.arguments,
        ]
        return 1024 * int(output_of(timed).split()[-1])


def command(
    name: str, arguments: Arguments, expected_output: str | None = None
) -> Command:
    """Times a process from start to exit."""

    def work() -> None:
        output = output_of(arguments)
        if expected_output is not None and output != expected_output:
            raise BenchmarkError(f"{name} printed {output!r}, not {expected_output!r}")

    return Command(name, work, arguments)


class Worker:
    """A program that prints one line when it is ready, then answers each count that it reads with the seconds
    that so many repetitions took."""

    def __init__(self, name: str, arguments: Arguments, folder: Path) -> None:
        self.name = name
        self.arguments = arguments
        self.process = subprocess.Popen(
            arguments,
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.greeting = self.read_line()

    def read_line(self) -> str:
        line = self.process.stdout.readline() if self.process.stdout else ""
        if not line:
            raise BenchmarkError(f"{self.name} stopped with {self.process.wait()}")
        return str(line).strip()

    def seconds(self, repetitions: int) -> float:
        print(repetitions, file=self.process.stdin, flush=True)
        return float(self.read_line())

    def peak_bytes(self) -> int:
        """Its resident memory during one more repetition, which leaves out what only starting took."""
        files = Path(f"/proc/{self.process.pid}")
        # This makes Linux forget the peak so far.
        (files / "clear_refs").write_text("5")
        self.seconds(1)
        status = (files / "status").read_text()
        return 1024 * int(status.partition("VmHWM:")[2].split()[0])

    def close(self) -> None:
        self.process.communicate()
