"""Times the contenders of a case in turns."""

import math

from benchmarks.contenders import Command, Worker
from benchmarks.model import Case, Comparison, Contender

# Long enough to take in a few garbage collections, and short enough for both sides to meet the same machine.
TURN_SECONDS = 0.03

# A case of slow contenders stops after this long, once each has had `FEWEST_ROUNDS` turns.
CASE_SECONDS = 6.0
FEWEST_ROUNDS = 3


def measure(case: Case, rounds: int) -> list[Comparison]:
    contenders = case.prepare()
    try:
        best = fastest_turns(list(contenders), rounds)
        memory = {
            each.name: peak_bytes(each) for each in contenders if case.compares_memory
        }
    finally:
        for contender in contenders:
            contender.close()
    peers = list(zip(contenders[1:], best[1:], strict=True))
    fastest = f"the fastest of {', '.join(peer.name for peer, _ in peers)}"
    if case.keeps_fastest_peer:
        peers = [min(peers, key=lambda timed: timed[1])]
    return [
        Comparison(
            case.name,
            peer.name,
            best[0],
            seconds,
            case.targets.get(peer.name),
            case.operations,
            (memory[contenders[0].name], memory[peer.name]) if memory else None,
            case.memory_allowance,
            fastest if case.keeps_fastest_peer else peer.name,
        )
        for peer, seconds in peers
    ]


def peak_bytes(contender: Contender) -> int:
    assert isinstance(contender, Command | Worker)
    return contender.peak_bytes()


def fastest_turns(contenders: list[Contender], rounds: int) -> list[float]:
    """Each contender's time for one repetition, in its fastest turn."""
    counts = [repetitions_per_turn(contender) for contender in contenders]
    best = [math.inf] * len(contenders)
    spent = 0.0
    for done in range(rounds):
        if done >= FEWEST_ROUNDS and spent > CASE_SECONDS:
            break
        for place, (contender, count) in enumerate(
            zip(contenders, counts, strict=True)
        ):
            seconds = contender.seconds(count)
            best[place] = min(best[place], seconds / count)
            spent += seconds
    return best


def repetitions_per_turn(contender: Contender) -> int:
    """Warms the contender up, too."""
    count = 1
    while (seconds := contender.seconds(count)) < TURN_SECONDS / 3:
        count *= 4
    return math.ceil(count * TURN_SECONDS / seconds)
