"""Work done once belongs to everyone who uses it.

A test inherits what its groups ran, the shared work that it links to (initialisers, Spring
contexts), and what earlier tests ran to make the long-lived state that it reads.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from pyroaring import AbstractBitMap, BitMap

from finerts.facts.hashing import checksum
from finerts.facts.recording import JVM_SCOPE, Recording, Write
from finerts.selection.beneath import CallGraph
from finerts.selection.reliance import ANY_PROPERTY, STORE, Uses

FEW_WRITES = 8
"""State written more often than this is a pool or a busy cache. Passing on whole footprints would
make every test depend on every other, so it passes on what ran beneath its accessors."""
MOST_NEEDED = 32


def union(bitmaps: Iterable[AbstractBitMap]) -> BitMap:
    return BitMap.union(BitMap(), *bitmaps)


@dataclass
class _State:
    readers: BitMap = field(default_factory=BitMap)
    """Marks that read it, and `assigners` those that assign it."""
    assigners: BitMap = field(default_factory=BitMap)
    passed_on: BitMap = field(default_factory=BitMap)
    writers: deque[tuple[BitMap, int]] = field(default_factory=lambda: deque(maxlen=MOST_NEEDED))
    """The latest scopes that wrote it, each with the accessors that it ran."""


class Sharing:
    def __init__(self, recording: Recording, uses: dict[int, Uses], calls: CallGraph) -> None:
        self._scopes, self._uses, self._calls = recording.scopes, uses, calls
        self._marks = recording.marks
        self.inherited: dict[int, BitMap] = {}
        self.states_used: dict[int, set[str]] = defaultdict(set)
        """For each scope, the written state that it read or wrote."""
        self.left_behind: dict[int, dict[str, int]] = defaultdict(dict)
        self.needs: dict[int, set[int]] = defaultdict(set)
        """For each scope, the earlier ones whose leftovers it could not have made itself."""
        self.follows: dict[int, set[int]] = defaultdict(set)
        """Likewise, those whose leftovers it used at all."""

        timeline = list(self._with_store_writes(recording.timeline))
        counts = Counter(event.state for event in timeline if isinstance(event, Write))
        self.busy = {state for state, count in counts.items() if count > FEW_WRITES}
        self._states = {state: _State() for state in counts}
        properties = [state for state in counts if state.startswith("property ")]
        self._read_by: dict[int, list[str]] = {}
        for mark, used in uses.items():
            if read := [state for state in used.reads if state in counts]:
                self._read_by[mark] = read
                for state in read:
                    self._states[state].readers.add(mark)
            for state in used.writes & counts.keys() | set(
                properties if ANY_PROPERTY in used.writes else ()
            ):
                self._states[state].assigners.add(mark)
        self._reading = BitMap(self._read_by)
        self._read_by_all = [state for state in counts if state.startswith("default ")]
        for event in timeline:
            if isinstance(event, Write):
                self._write(event)
            else:
                self.inherited[event] = self._inherit(event)

        self._shared: dict[str, BitMap] = defaultdict(BitMap)
        for number, scope in self._scopes.items():
            if scope.kind == "shared":
                self._shared[scope.name] |= self.own(number)
        self._links = {
            mark: keys for mark, used in uses.items() if (keys := used.shared & self._shared.keys())
        }
        self._linking = BitMap(self._links)
        self._linked_by: dict[str, BitMap] = defaultdict(BitMap)
        for mark, keys in self._links.items():
            for key in keys:
                self._linked_by[key].add(mark)
        self._closed: dict[str, BitMap] = {}

    def _with_store_writes(self, timeline: list[int | Write]) -> Iterator[int | Write]:
        """The agent cannot watch these stores, so any call that can fill one counts as a write."""
        stores = {
            mark: states
            for mark, used in self._uses.items()
            if (states := {state for state in used.writes if state.startswith(STORE)})
        }
        filling = BitMap(stores)
        for event in timeline:
            if not isinstance(event, Write) and (marks := filling & self._hits(event)):
                for state in sorted(set().union(*(stores[mark] for mark in marks))):
                    how = sorted(self._marks[m].name for m in marks if state in stores[m])
                    yield Write([event], state, int(checksum(how), 16), BitMap())
            yield event

    def _hits(self, scope: int) -> BitMap:
        return self._scopes[scope].hits or BitMap()

    def own(self, scope: int) -> BitMap:
        return self._hits(scope) | self.inherited.get(scope, BitMap())

    def ancestry(self, scope: int) -> list[int]:
        """A scope, then the groups around it, then the JVM's."""
        chain = [scope]
        while chain[-1] != JVM_SCOPE:
            chain.append(self._scopes[chain[-1]].parent)
        return chain

    def accessors(self, state: str, scope: int) -> BitMap:
        known = self._states[state]
        return (known.readers | known.assigners) & self._hits(scope)

    def _write(self, write: Write) -> None:
        state = self._states[write.state]
        for writer in write.writers:
            accessors = self.accessors(write.state, writer)
            if write.holds is None and not accessors and write.state.startswith("field "):
                continue  # It cannot be fingerprinted, and was only named by its initialiser.
            if write.state in self.busy and write.state.startswith(("field ", STORE)):
                state.passed_on |= self._calls.beneath(accessors, self._hits(writer), write)
            else:
                state.passed_on |= union(map(self._hits, self.ancestry(writer))) | write.background
                state.passed_on |= union(self._states[s].passed_on for s in self._read_in(writer))
            state.writers.append((accessors, writer))
            if self._puts_back(write, state):
                state.passed_on, state.writers = BitMap(), deque(maxlen=MOST_NEEDED)
            self.left_behind[writer][write.state] = write.value
            self.states_used[writer].add(write.state)

    def _puts_back(self, write: Write, state: _State) -> bool:
        """A class that sets the default locale for its own tests leaves nothing to the others.

        Should it stop putting the old one back, that is a new leftover, and they run after it.
        """
        restores = write.state.startswith("default ") and write.value == 0
        alone = {writer for _, writer in state.writers} == {write.writers[0]} == set(write.writers)
        return restores and alone and write.state not in self.busy

    def _read_in(self, scope: int) -> set[str]:
        marks = self._hits(scope) & self._reading
        return {state for mark in marks for state in self._read_by[mark]}.union(self._read_by_all)

    def _inherit(self, scope: int) -> BitMap:
        hits, inherited = self._hits(scope), BitMap()
        for key in self._read_in(scope):
            state = self._states[key]
            inherited |= state.passed_on
            for accessors, writer in state.writers:
                self.states_used[scope].add(key)
                if key not in self.busy:
                    self.follows[scope].add(writer)
                if not self._could_fill(key, accessors, hits):
                    self.needs[scope].add(writer)
        return inherited

    def _could_fill(self, key: str, accessors: BitMap, hits: BitMap) -> bool:
        """Whether a reader ran the code by which the writer filled the state, as with a cache."""
        state = self._states[key]
        if key.startswith("property "):
            return all(self._marks[mark].by for mark in state.readers & hits)
        if assigners := accessors & state.assigners:
            return assigners.intersect(hits)
        if not accessors or not key.startswith(("field ", STORE)):
            return False
        return accessors.intersect(hits) if key in self.busy else accessors <= hits

    def closure(self, marks: BitMap) -> BitMap:
        """With all the shared work that these marks lead to."""
        return marks | union(map(self._close, self._keys_of(marks)))

    def _keys_of(self, marks: BitMap) -> set[str]:
        linking = marks & self._linking
        if len(linking) > len(self._linked_by):
            return {key for key, its in self._linked_by.items() if its.intersect(linking)}
        return set().union(*map(self._links.__getitem__, linking))

    def _close(self, key: str) -> BitMap:
        if key not in self._closed:
            reached, done, keys = BitMap(), set(), {key}
            while keys:
                done |= keys
                reached |= union(self._closed[each] for each in keys if each in self._closed)
                new = union(self._shared[each] for each in keys) - reached
                reached |= new
                keys = self._keys_of(new) - done
            self._closed[key] = reached
        return self._closed[key]
