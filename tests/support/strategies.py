"""Generated histories."""

from hypothesis import settings
from hypothesis import strategies as st
from pyroaring import BitMap

from finerts.facts.records import Fact, Pass

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
footprints = st.sets(st.integers(1, 12)).map(BitMap)
tests = st.sampled_from([f"a.T#t{n}" for n in range(6)])
passes = st.builds(
    Pass, footprints, st.just("a.T"), st.lists(tests, max_size=2).map(tuple), st.just(1), st.just(0)
)
FACTS = {n: Fact(f"method:a.B#m{n}()V", "value") for n in range(1, 13)}
