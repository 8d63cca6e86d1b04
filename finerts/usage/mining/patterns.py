"""From usage graphs to sequences of calls that share objects, and from those to patterns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from finerts.errors import UsageError
from finerts.facts.usage import Call, Example, Member, Pattern, Step, UsageGraph, Value
from finerts.usage.mining.miners import Miner, Tokens

MOST_PATTERNS = 100_000
_MOST_EXAMPLES, _MOST_REPEATS = 8, 2


class Trace(NamedTuple):
    """Calls along one path of a graph."""

    client: str
    graph: UsageGraph
    numbers: tuple[int, ...]


def mine(
    graphs: Mapping[str, Sequence[UsageGraph]], miner: Miner, support: int, longest: int
) -> list[Pattern]:
    """The most used first. Single calls stay, whatever the miner makes of them."""
    traces = [
        Trace(client, graph, numbers)
        for client, its in sorted(graphs.items())
        for graph in its
        for numbers in dict.fromkeys(sequences_in(graph.calls))
    ]
    ids: dict[Member, int] = {}
    alike: dict[tuple[str, Tokens], list[Trace]] = defaultdict(list)
    for each in traces:
        members = (each.graph.calls[n].member for n in each.numbers)
        alike[each.client, tuple(ids.setdefault(m, len(ids)) for m in members)].append(each)
    clients, sequences = [client for client, _ in alike], [tokens for _, tokens in alike]
    found = list(islice(miner(sequences, clients, support, longest), MOST_PATTERNS + 1))
    if len(found) > MOST_PATTERNS:
        hint = "raise `--min-support`, or lower `--max-length`"
        raise UsageError(f"there are more than {MOST_PATTERNS:,} patterns", hint=hint)
    patterns: dict[tuple[Step, ...], Pattern] = {}
    for tokens, holders in found:
        for n in holders if len(tokens) > 1 else ():
            places = _embedding(tokens, sequences[n])
            for each in alike[clients[n], sequences[n]]:
                _add(patterns, each, [each.numbers[place] for place in places])
    for each in traces:
        for number in each.numbers:
            _add(patterns, each, [number])
    kept = (pattern for pattern in patterns.values() if len(pattern.uses) >= support)
    return sorted(kept, key=lambda each: (-len(each.uses), -len(each.steps), repr(each.steps)))


def sequences_in(calls: Sequence[Call]) -> Iterator[tuple[int, ...]]:
    """Paths are exponential in number, so it takes just enough of them to pass each call."""
    covered: set[int] = set()
    for target in range(len(calls)):
        if target not in covered:
            path = [target]
            for n in reversed(range(target)):
                path[:0] = [n] if calls[path[0]].follows >> n & 1 else []
            for n in range(target + 1, len(calls)):
                path += [n] if calls[n].follows >> path[-1] & 1 else []
            covered.update(path)
            yield from (_without_runs(calls, part) for part in _connected(calls, path))


def _source(choices: Iterable[Value], among: Sequence[int]) -> int | None:
    return max((each[1] for each in choices if each[0] == "ref" and each[1] in among), default=None)


def _connected(calls: Sequence[Call], path: list[int]) -> list[list[int]]:
    """Calls belong together if one's result goes into another."""
    parts: dict[int, list[int]] = {}
    for place, n in enumerate(path):
        sources = {_source(choices, path[:place]) for choices in calls[n].inputs}
        joined = sorted(
            {n, *(m for source in sources if source is not None for m in parts[source])}
        )
        parts |= dict.fromkeys(joined, joined)
    return [part for n, part in parts.items() if part[0] == n]


def _without_runs(calls: Sequence[Call], part: list[int]) -> tuple[int, ...]:
    """A builder may be given a hundred entries, of which two say as much."""
    kept: list[int] = []
    for n in part:
        last = [calls[each].member for each in kept[-_MOST_REPEATS:]]
        kept += [] if last == [calls[n].member] * _MOST_REPEATS else [n]
    return tuple(kept)


def _embedding(tokens: Tokens, sequence: Tokens) -> list[int]:
    """Without gaps if it can."""
    for start in range(len(sequence) - len(tokens) + 1):
        if sequence[start : start + len(tokens)] == tokens:
            return list(range(start, start + len(tokens)))
    rest = iter(enumerate(sequence))
    return [next(at for at, each in rest if each == token) for token in tokens]


def _add(patterns: dict[tuple[Step, ...], Pattern], trace: Trace, numbers: list[int]) -> None:
    calls, steps, example = trace.graph.calls, [], list[Value | None]()
    for place, call in enumerate(calls[n] for n in numbers):
        sources = [_passed_on(calls, choices, numbers[:place]) for choices in call.inputs]
        links = tuple(None if each is None else numbers.index(each) for each in sources)
        repeats = (
            call.loops
            and len(links) == 1
            and links[0] is not None
            and not calls[numbers[links[0]]].loops
        )
        steps.append(Step(call.member, links, repeats))
        holes = (choices for choices, link in zip(call.inputs, links, strict=True) if link is None)
        example += [_literal(calls, choices) for choices in holes]
    pattern = patterns.setdefault(tuple(steps), Pattern(tuple(steps)))
    line = calls[numbers[-1]].line
    pattern.uses.setdefault(trace.client, trace.graph.method + f", line {line}" * bool(line))
    known: Example = tuple(example)
    if any(known) and known not in pattern.examples and len(pattern.examples) < _MOST_EXAMPLES:
        pattern.examples.append(known)


def _passed_on(calls: Sequence[Call], choices: Sequence[Value], among: list[int]) -> int | None:
    """The call among these that makes an input, perhaps through a builder's calls that are not."""
    while (source := _source(choices, among)) is None and choices and choices[0][0] == "ref":
        call = calls[choices[0][1]]
        if not call.member.has_receiver or call.member.result != call.member.inputs[0]:
            return None
        choices = call.inputs[0]
    return source


def _literal(calls: Sequence[Call], choices: Sequence[Value], depth: int = 2) -> Value | None:
    """Another call of the library counts too, with the literals that went into it."""
    for value in sorted(choices, key=lambda each: each[0] in ("ref", "null")):
        if value[0] != "ref":
            return None if value[0] == "any" or (value[0] == "null" and len(choices) > 1) else value
        if depth:
            call = calls[value[1]]
            inputs = zip(call.inputs, call.member.inputs, strict=True)
            made = tuple(_literal(calls, its, depth - 1) or ("any", kind) for its, kind in inputs)
            return "make", call.member, made
    return None
