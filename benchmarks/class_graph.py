"""Times a query on a random class graph of the largest size in Gyori et al., ISSRE 2018.

python benchmarks/class_graph.py
"""

import resource
import time

import numpy as np

from finerts.ecosystem.downstream.class_graph import Users

NODES, EDGES, CHANGED = 3_140_000, 30_000_000, 500


def main() -> None:
    choose, start = np.random.default_rng(1), time.perf_counter()
    users = Users(NODES, *choose.integers(NODES, size=(2, EDGES), dtype=np.int32))
    print(f"built in {time.perf_counter() - start:.1f} s")
    for _ in range(3):
        start = time.perf_counter()
        found = users.reaching(choose.integers(NODES, size=CHANGED).tolist())
        print(f"{len(found):,} classes reach a change: {time.perf_counter() - start:.2f} s")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10:.0f} MB")


if __name__ == "__main__":
    main()
