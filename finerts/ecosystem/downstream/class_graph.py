"""The static dependencies among the classes of many jars, as a sparse matrix."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from finerts.ecosystem.workshop import Workshop, class_files

_CLASS_NAME = re.compile(rb"[\w$\x80-\xff]+(?:/[\w$\x80-\xff]+)+")


class Users:
    """Classes are numbers below `size`. Each edge goes from a class to one that it names."""

    def __init__(self, size: int, sources: ArrayLike, targets: ArrayLike) -> None:
        rows, columns = np.asarray(targets, np.int32), np.asarray(sources, np.int32)
        matrix = csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(size, size))
        self._starts, self._users = matrix.indptr, matrix.indices

    def reaching(self, changed: Sequence[int]) -> NDArray[np.int32]:
        """One search, from an extra node that leads to all that changed."""
        extra = len(self._starts) - 1
        users = np.concatenate([self._users, np.asarray(changed, self._users.dtype)])
        starts = np.append(self._starts, len(users)).astype(users.dtype)
        graph = csr_array((np.ones(len(users)), users, starts), shape=(extra + 1, extra + 1))
        found: NDArray[np.int32] = breadth_first_order(graph, extra, return_predecessors=False)
        return found[1:]


class ClassGraph:
    """What a class names is read from its constant pool, as jdeps does."""

    def __init__(self, workshop: Workshop, class_path: list[str]) -> None:
        named: dict[str, list[str]] = {}
        for root in reversed(class_path):
            named |= _named_in(workshop, root)
        self._names = list(named)
        self._numbers = numbers = {name: number for number, name in enumerate(named)}
        edges = [(numbers[n], numbers[each]) for n in named for each in named[n] if each in numbers]
        self._users = Users(len(named), *np.array(edges, np.int32).reshape(-1, 2).T)

    def reaching(self, classes: Iterable[str]) -> set[str]:
        changed = [self._numbers[name] for name in classes if name in self._numbers]
        return {self._names[number] for number in self._users.reaching(changed).tolist()}


def _named_in(workshop: Workshop, root: str) -> dict[str, list[str]]:
    def names(data: bytes) -> list[str]:
        # A name follows its length, which may look like a letter, or the `L` of a descriptor.
        found = {each.decode(errors="replace") for each in _CLASS_NAME.findall(data)}
        bare = {re.sub("^.?[ZBCSIJFD]*L", "", each) for each in found} | {
            each[1:] for each in found
        }
        return [each.replace("/", ".") for each in found | bare if "java/" not in each[:6]]

    found: dict[str, list[str]] = workshop.cache.remember(
        f"named {workshop.content_of(root)}",
        lambda: {name: names(data) for name, data in class_files(root)},
    )
    return found
