"""The miners against plain counting, and the class graph against a plain search."""

from collections import defaultdict
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st
from support.strategies import quick

from finerts.ecosystem.downstream.class_graph import Users
from finerts.selection.static.graph import Graph
from finerts.usage.mining.miners import all_frequent, bitmaps, closed_contiguous

databases = st.lists(
    st.tuples(st.sampled_from("abc"), st.lists(st.integers(0, 3), max_size=6).map(tuple)),
    max_size=6,
)
settings = (databases, st.integers(1, 3), st.integers(1, 4))


def counted(database, support, longest, gaps):
    holders = defaultdict(set)
    for n, (_, tokens) in enumerate(database):
        for length in range(1, longest + 1):
            for places in combinations(range(len(tokens)), length):
                if gaps or places[-1] - places[0] == length - 1:
                    holders[tuple(tokens[at] for at in places)].add(n)
    clients = {tokens: {database[n][0] for n in its} for tokens, its in holders.items()}
    return {t: sorted(its) for t, its in holders.items() if len(clients[t]) >= support}, clients


def mined(miner, database, support, longest):
    return dict(
        miner(
            [tokens for _, tokens in database], [client for client, _ in database], support, longest
        )
    )


@quick
@given(*settings)
def test_gapped_miners_find_all_that_is_frequent(database, support, longest):
    expected = counted(database, support, longest, gaps=True)[0]
    assert (
        mined(all_frequent, database, support, longest)
        == expected
        == mined(bitmaps, database, support, longest)
    )


@quick
@given(*settings)
def test_closed_patterns_are_those_that_no_longer_one_stands_for(database, support, longest):
    frequent, clients = counted(database, support, longest, gaps=False)
    absorbed = {
        part for t in frequent for part in (t[1:], t[:-1]) if clients.get(part) == clients[t]
    }
    expected = {tokens: its for tokens, its in frequent.items() if tokens not in absorbed}
    assert mined(closed_contiguous, database, support, longest) == expected


@quick
@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9))),
    st.lists(st.integers(0, 9), unique=True),
)
def test_the_sparse_graph_finds_every_class_that_reaches_a_change(edges, changed):
    plain = Graph({node: [to for of, to in edges if of == node] for node in range(10)})
    users = Users(10, [of for of, _ in edges], [to for _, to in edges])
    assert sorted(users.reaching(changed)) == sorted(plain.reaching(changed))
