"""Maps a rok kernel over the blocks of a Dask array, on two local processes or on the scheduler that is named.

rokc build --release --python --wheel kernels.rok
pip install target/release/kernels-*.whl "dask[array,distributed]"
python3 on_dask.py [SCHEDULER]
"""

import sys

import dask.array as da  # type: ignore[import-not-found]
import kernels  # type: ignore[import-not-found]
import numpy as np
from distributed import Client, LocalCluster  # type: ignore[import-not-found]


def dense(x: da.Array, weight: object, bias: object, outputs: int) -> da.Array:
    """Each block of rows goes through the kernel on a worker, which imports `kernels` by name."""
    rows = x.rechunk({1: -1})
    chunks = (rows.chunks[0], (outputs,))
    meta = np.empty((0, 0), np.float32)
    return rows.map_blocks(kernels.dense, weight, bias, chunks=chunks, meta=meta)


def local_cluster() -> LocalCluster:
    # Dask gives each thread a block, so rok needs no threads of its own.
    return LocalCluster(
        n_workers=2,
        host="127.0.0.1",
        dashboard_address=None,
        env={"ROK_NUM_THREADS": "1"},
    )


def main() -> None:
    with Client(sys.argv[1] if len(sys.argv) > 1 else local_cluster()):
        x = da.random.default_rng(0).random((40_000, 64), np.float32, chunks=5_000)
        weight, bias = np.ones((8, 64), np.float32), np.zeros(8, np.float32)
        print(f"{dense(x, weight, bias, 8).mean().compute():.1f}")


if __name__ == "__main__":
    main()
