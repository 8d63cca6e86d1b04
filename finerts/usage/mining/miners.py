"""Frequent subsequences. Support counts distinct clients, however many sequences each has."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from pyroaring import BitMap

Tokens = tuple[int, ...]
Found = Iterator[tuple[Tokens, list[int]]]
"""Each pattern, with the places of the sequences that hold it."""
Miner = Callable[[Sequence[Tokens], Sequence[str], int, int], Found]
"""Takes the sequences, the client of each, the least support and the greatest length."""


def closed_contiguous(
    sequences: Sequence[Tokens], clients: Sequence[str], support: int, longest: int
) -> Found:
    """CCSpan's result: no pattern that is one longer has the same clients."""
    starts = [(n, at) for n, tokens in enumerate(sequences) for at in range(len(tokens))]
    shorter: dict[Tokens, tuple[int, list[int]]] = {}
    for length in range(1, longest + 2):
        places = defaultdict(list)
        for n, at in starts if length <= longest else ():
            if at + length <= len(sequences[n]):
                places[sequences[n][at : at + length]].append((n, at))
        frequent, starts = {}, []
        for tokens, its in places.items():
            if (found := len({clients[n] for n, _ in its})) >= support:
                frequent[tokens] = (found, sorted({n for n, _ in its}))
                starts += its
                for part in (tokens[1:], tokens[:-1]):
                    if part in shorter and shorter[part][0] == found:
                        del shorter[part]
        yield from ((tokens, holders) for tokens, (_, holders) in shorter.items())
        shorter = frequent


def all_frequent(
    sequences: Sequence[Tokens], clients: Sequence[str], support: int, longest: int
) -> Found:
    """PrefixSpan's result, in which a pattern may have gaps."""

    def grow(prefix: Tokens, rests: Iterable[tuple[int, int]]) -> Found:
        after: dict[int, dict[int, int]] = defaultdict(dict)
        for n, start in rests:
            for at in range(start, len(sequences[n])):
                after[sequences[n][at]].setdefault(n, at + 1)
        for token, its in after.items():
            if len({clients[n] for n in its}) >= support:
                yield (*prefix, token), list(its)
                yield from grow((*prefix, token), its.items()) if len(prefix) + 1 < longest else ()

    return grow((), ((n, 0) for n in range(len(sequences))))


def bitmaps(
    sequences: Sequence[Tokens], clients: Sequence[str], support: int, longest: int
) -> Found:
    """The same result by SPAM: a bitmap has a bit for each place at which a pattern can end."""
    width = max(map(len, sequences), default=0) + 1
    places: dict[int, BitMap] = defaultdict(BitMap)
    for n, tokens in enumerate(sequences):
        for at, token in enumerate(tokens):
            places[token].add(n * width + at)

    def grow(prefix: Tokens, later: BitMap, candidates: list[int]) -> Found:
        firsts = {}
        for token in candidates:
            first = {bit // width: bit for bit in reversed(list(later & places[token]))}
            if len({clients[n] for n in first}) >= support:
                firsts[token] = first
        for token, first in firsts.items():
            yield (*prefix, token), sorted(first)
            following = BitMap()
            for n, bit in first.items():
                following.add_range(bit + 1, (n + 1) * width)
            if len(prefix) + 1 < longest:
                yield from grow((*prefix, token), following, list(firsts))

    return grow((), BitMap(range(len(sequences) * width)), list(places))


MINERS: dict[str, Miner] = {
    "ccspan": closed_contiguous,
    "prefixspan": all_frequent,
    "spam": bitmaps,
}
