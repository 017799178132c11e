"""Calls a rok kernel on numpy arrays, with no copy. Its argument is the library."""

import ctypes
import sys

import numpy as np

floats = np.ctypeslib.ndpointer(np.float32, flags="C_CONTIGUOUS")
axpy = ctypes.CDLL(sys.argv[1]).axpy
axpy.argtypes = [ctypes.c_float, floats, floats, ctypes.c_size_t]
axpy.restype = None

x = np.arange(4, dtype=np.float32)
y = np.ones(4, dtype=np.float32)
axpy(2.0, x, y, y.size)
print(y)
