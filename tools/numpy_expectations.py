#!/usr/bin/env python3
"""Writes what numpy says that the cases of `tensor` and `quant` should print.

usage: target/venv/bin/python tools/numpy_expectations.py

The cases of `quant` also need the `gguf` package, which `pip` installs there.

In a case, `// numpy: EXPRESSION` stands for one line or block of output, and `// numpy> STATEMENT` sets
something up. Both run in the case's folder, so that numpy also writes the .npy files that a case reads.
"""

import contextlib
import math
import re
from pathlib import Path

import numpy as np

CASES = Path(__file__).resolve().parents[1] / "rok-tests" / "cases"
COMMENT = re.compile(r"// numpy([:>]) (.*)")


def shown(value: object) -> str:
    """rok spells a lone `bool` in lower case."""
    return str(value).lower() if isinstance(value, bool | np.bool_) else str(value)


def expected_output(source: str) -> str:
    names = {"np": np, "erf": np.vectorize(math.erf)}
    output = ""
    with np.printoptions(precision=4), np.errstate(all="ignore"):
        for kind, code in COMMENT.findall(source):
            if kind == ">":
                exec(code, names)  # noqa: S102
            else:
                output += shown(eval(code, names)) + "\n"
    return output


def main() -> None:
    for case in sorted([*CASES.glob("tensor/**/*.rok"), *CASES.glob("quant/*.rok")]):
        with contextlib.chdir(case.parent):
            if output := expected_output(case.read_text()):
                case.with_suffix(".stdout").write_text(output)


if __name__ == "__main__":
    main()
