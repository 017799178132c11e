"""What a benchmark is, and what measuring one gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol


class BenchmarkError(Exception):
    """A contender failed to build or run, or gave a wrong result."""


class Contender(Protocol):
    """One implementation of a case, whose result has been checked."""

    @property
    def name(self) -> str: ...

    def seconds(self, repetitions: int) -> float:
        """Does the work that many times, and says how long it took in all."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Case:
    name: str
    # Builds and checks the contenders, rok first. Only the cases that are selected are prepared.
    prepare: Callable[[], Sequence[Contender]]
    # For some peers, the least that rok's speed should be, as a multiple of theirs.
    targets: Mapping[str, float] = field(default_factory=dict)
    # Floating-point operations in one repetition, where that is a useful measure.
    operations: int | None = None
    # Whether the targets hold for peak memory too. The contenders are then commands or workers.
    compares_memory: bool = False
    # How many times as much memory as a target implies is still on target.
    memory_allowance: float = 1.0
    # Whether the peers are alternatives, of which only the fastest is reported.
    keeps_fastest_peer: bool = False


@dataclass(frozen=True)
class Comparison:
    """Rok against one peer on one case. Times are for one repetition."""

    case: str
    peer: str
    seconds: float
    peer_seconds: float
    target: float | None
    operations: int | None
    # Rok's and the peer's, in bytes.
    memory: tuple[int, int] | None
    memory_allowance: float
    # What a mean over several cases is against: the peer, or whichever of several was the fastest.
    rival: str

    @property
    def ratio(self) -> float:
        """Above 1 where rok is faster."""
        return self.peer_seconds / self.seconds

    @property
    def is_short(self) -> bool:
        memory_ratio = (
            self.memory_allowance * self.memory[1] / self.memory[0]
            if self.memory
            else self.ratio
        )
        return self.target is not None and min(self.ratio, memory_ratio) < self.target
