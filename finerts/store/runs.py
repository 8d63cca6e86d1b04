"""The figures of recent runs."""

from finerts.facts.results import RunFigures
from finerts.store.database import Database
from finerts.store.schema import pack, unpack

KEPT = 30


def add_run(database: Database, figures: RunFigures) -> None:
    def write() -> None:
        with database.transaction() as sql:
            sql.execute("REPLACE INTO runs VALUES (?, ?)", [figures.ended_ns, pack(figures)])
            latest = f"SELECT ended FROM runs ORDER BY ended DESC LIMIT {KEPT}"
            sql.execute(f"DELETE FROM runs WHERE ended NOT IN ({latest})")

    database.guarded(write, None)


def recent_runs(database: Database) -> list[RunFigures]:
    """The oldest first."""
    query = "SELECT content FROM runs ORDER BY ended"
    return database.guarded(
        lambda: [RunFigures(*unpack(row[0])) for row in database.sql.execute(query)][-KEPT:], []
    )
