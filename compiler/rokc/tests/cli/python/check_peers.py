"""Calls the module built from sample.rok, which is in the current folder, on PyTorch's and JAX's arrays."""

import os
import sys
import unittest
from importlib import import_module
from typing import Any

import numpy as np

sys.path.insert(0, os.getcwd())
sample: Any = import_module("sample")
MASK, HALF = np.array([True, False]), np.array(1, np.float16)


class Peers(unittest.TestCase):
    def test_pytorch(self) -> None:
        torch: Any = import_module("torch")
        x = torch.arange(10.0)[2:]
        self.assertEqual(sample.address(x), x.data_ptr())
        cube = torch.arange(24, dtype=torch.int16).reshape(2, 3, 4).permute(2, 0, 1)[1:]
        for view in [cube, cube[:0], cube[:1].expand(5, 2, 3)]:
            self.assertTrue(torch.equal(torch.from_numpy(sample.same(view)), view))
        mask, _, brain = sample.narrow(
            torch.tensor(MASK), torch.tensor(HALF), x.bfloat16()
        )
        self.assertEqual(
            (mask.tolist(), str(brain.dtype), brain.tolist()),
            ([False, True], "bfloat16", x.tolist()),
        )
        self.assertEqual(
            sample.narrow(MASK, HALF, brain[::2])[2].tolist(), x[::2].tolist()
        )
        self.assertRaisesRegex(TypeError, "found float64", sample.address, x.double())
        self.assertRaisesRegex(Exception, "detach", sample.address, x.requires_grad_())

    def test_jax(self) -> None:
        numpy: Any = import_module("jax.numpy")
        x = numpy.arange(10.0)
        self.assertEqual(sample.address(x), x.unsafe_buffer_pointer())
        self.assertEqual(
            sample.narrow(numpy.array(MASK), HALF, x.astype("bfloat16"))[2].tolist(),
            x.tolist(),
        )
        self.assertRaisesRegex(
            TypeError, "found int32", sample.address, numpy.arange(2)
        )


if __name__ == "__main__":
    unittest.main()
