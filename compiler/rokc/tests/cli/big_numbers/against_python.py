"""Feeds seeded operands to the calculator that is named, and checks its answers. ROK_SEED picks others."""

import math
import os
import random
import subprocess
import sys
from decimal import Decimal, localcontext
from fractions import Fraction

rng = random.Random(int(os.environ.get("ROK_SEED", "1")))


def integer() -> int:
    bits = rng.choice([1, 8, 31, 53, 62, 63, 64, 65, 127, 128, 129, 500, 1000])
    magnitude = rng.choice(
        [
            rng.getrandbits(bits),
            2**bits + rng.randint(-2, 2),
            2**bits + 2 ** max(bits - 53, 0),
        ]
    )
    return int(rng.choice([-1, 1]) * magnitude)


def decimal() -> str:
    exponent = rng.choice([0, 0, 17, 160, 300, 308, 320, 400, 1500]) * rng.choice(
        [-1, 1]
    ) + rng.randint(-9, 9)
    return f"{rng.choice(['', '-'])}{rng.randint(1, 9)}.{rng.getrandbits(rng.choice([1, 20, 90]))}e{exponent}"


def scientific(value: Fraction, places: int) -> str:
    if value == 0:
        return f"{0:.{places}f}e0"
    with localcontext() as context:
        context.prec = places + 1
        return f"{Decimal(value.numerator) / value.denominator:.{places}e}".replace(
            "e+", "e"
        )


def rounded(value: Fraction) -> Fraction:
    """The nearest number of 53 bits."""
    scale = Fraction(2) ** (
        value.numerator.bit_length() - value.denominator.bit_length()
    )
    return Fraction(float(value / scale)) * scale


def check_integers(a: int, b: int, answers: list[str]) -> None:
    count, quotient = b % 200, math.trunc(Fraction(a, b))
    expected: list[object] = [a + b, a - b, a * b, quotient, a - quotient * b, a % b]
    expected += [
        (a - a % abs(b)) // b,
        a % abs(b),
        -a,
        ~a,
        a & b,
        a | b,
        a ^ b,
        a << count,
        a >> count,
    ]
    expected += [
        a ** (count % 6),
        math.isqrt(abs(a)),
        math.gcd(a, b),
        math.lcm(a, b),
        pow(a, count, b),
    ]
    expected += [
        a.bit_length(),
        a % 2**64,
        (a + 2**15) % 2**16 - 2**15,
        max(-(2**63), min(a, 2**63 - 1)),
    ]
    expected += [
        int(float(a)),
        a if -(2**63) <= a < 2**63 else None,
        a if 0 <= a < 2**64 else None,
        a < b,
        a == b,
    ]
    expected += [f"{a:#x}", f"{a:+070}", scientific(Fraction(a), 3), True]
    assert answers == [str(value).lower() for value in expected], (
        a,
        b,
        answers,
        expected,
    )


def check_floats(first: str, second: str, answers: list[str]) -> None:
    a, b = rounded(Fraction(first)), rounded(Fraction(second))
    root = Fraction(math.isqrt(math.floor(abs(a) * 4**4000)), 2**4000)
    exact = [
        a,
        a + b,
        a - b,
        a * b,
        a / b,
        a - math.trunc(a / b) * b,
        a % b,
        root,
        Fraction(math.floor(a)),
    ]
    for position, (answer, value) in enumerate(
        zip(answers[:9], map(rounded, exact), strict=True)
    ):
        assert rounded(Fraction(answer)) == value, (first, second, position, answer)
        places = len(answer.partition(".")[2].partition("e")[0])
        assert (
            places == 0 or rounded(Fraction(scientific(value, places - 1))) != value
        ), ("too long", answer)
    assert answers[9:] == [scientific(a, 5), str(a < b).lower(), str(math.trunc(a))], (
        first,
        second,
        answers,
    )


pairs = [(integer(), integer() or 1) for _ in range(1500)]
decimals = [(decimal(), decimal()) for _ in range(300)]
lines = [f"int {a} {b}\n" for a, b in pairs] + [f"float {a} {b}\n" for a, b in decimals]
output = subprocess.run(
    sys.argv[1:], input="".join(lines), stdout=subprocess.PIPE, text=True, check=True
).stdout
rows = [line.split(" ") for line in output.splitlines()]
for pair, row in zip(pairs, rows[: len(pairs)], strict=True):
    check_integers(*pair, row)
for written, row in zip(decimals, rows[len(pairs) :], strict=True):
    check_floats(*written, row)
