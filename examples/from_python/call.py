"""Calls rok kernels on numpy arrays.

rokc build --release --python kernels.rok
PYTHONPATH=target/release python3 call.py
"""

import kernels  # type: ignore[import-not-found]
import numpy as np

x = np.array([[1, 2], [3, 4]], np.float32)
weight = np.array([[1, 1], [5, 2], [-1, 0]], np.float32)
y = kernels.dense(x, weight, bias=np.ones(3, np.float32))
print(y.round(2))
print(kernels.largest(y[:, 1]))

try:
    kernels.largest(x)
except ValueError as error:
    print(error)
