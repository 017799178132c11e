"""Checks the examples of examples/from_python that need Dask or PyTorch. `kernels` must be installed."""

import os
import unittest
from importlib import import_module
from typing import Any

import numpy as np

torch: Any = import_module("torch")


def expected_dense(*arguments: Any) -> Any:
    return torch.nn.functional.gelu(torch.nn.functional.linear(*arguments))


class Examples(unittest.TestCase):
    def test_the_custom_op(self) -> None:
        example: Any = import_module("torch_op")
        torch.manual_seed(0)
        shapes = [(37, 5), (9, 5), (9,)]
        inputs = tuple(torch.randn(shape, requires_grad=True) for shape in shapes)
        ours, theirs = example.dense(*inputs), expected_dense(*inputs)
        torch.testing.assert_close(ours, theirs)
        for change in [torch.randn(37, 9), torch.randn(9, 37).T]:
            gradients = [
                torch.autograd.grad(result, inputs, change, retain_graph=True)
                for result in (ours, theirs)
            ]
            torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)
        torch.library.opcheck(example.dense, inputs)

    def test_dask(self) -> None:
        example: Any = import_module("on_dask")
        random = np.random.default_rng(0)
        x, weight, bias = (
            random.standard_normal(shape, np.float32)
            for shape in [(1001, 6), (4, 6), (4,)]
        )
        expected = expected_dense(*map(torch.from_numpy, [x, weight, bias])).numpy()
        with example.local_cluster() as cluster, example.Client(cluster) as client:
            processes = client.run(os.getpid)
            self.assertEqual(len({os.getpid(), *processes.values()}), 3)
            blocks = example.da.from_array(x, chunks=(100, 4))
            for worker in processes:
                result = client.compute(
                    example.dense(blocks, weight, bias, 4), workers=worker
                ).result()
                np.testing.assert_allclose(result, expected, atol=1e-5)
            with self.assertRaises(example.kernels.Panic):
                example.dense(blocks, weight[:, :5], bias, 4).compute()
            self.assertEqual(client.run(os.getpid), processes)


if __name__ == "__main__":
    unittest.main()
