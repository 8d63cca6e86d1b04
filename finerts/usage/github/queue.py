"""The App's jobs, in a database, so that none is lost to a crash or a restart."""

import sqlite3
import threading
from typing import NamedTuple

_MOST_TRIES, _KEPT_DONE = 3, 10_000


class Job(NamedTuple):
    delivery: str
    installation: int
    repository: str
    head: str
    base: str
    """A branch or a commit."""
    run: int = 0
    """Its check run, once there is one."""
    tries: int = 0

    @property
    def is_hopeless(self) -> bool:
        return self.tries > _MOST_TRIES


_COLUMNS = ", ".join(Job._fields)


class Queue:
    def __init__(self, path: str) -> None:
        self._sql = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=1)
        self._changed = threading.Condition()
        # The lock is held from the first write on, so a second server cannot take the same jobs.
        self._sql.execute("PRAGMA locking_mode = EXCLUSIVE")
        self._sql.execute(f"CREATE TABLE IF NOT EXISTS jobs ({_COLUMNS}, done, UNIQUE (delivery))")
        self._sql.execute("PRAGMA user_version = 1")

    def add(self, job: Job, again: bool) -> bool:
        """GitHub may deliver an event twice, and tells of one push in two events."""
        with self._changed:
            query = "SELECT 1 FROM jobs WHERE (repository, head, base) = (?, ?, ?)"
            if not again and self._sql.execute(query, job[2:5]).fetchone():
                return False
            added = self._sql.execute(
                "INSERT OR IGNORE INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, 0)", job
            )
            self._changed.notify()
            return bool(added.rowcount)

    def take(self) -> Job:
        """Waits for one. It stays in the queue until it is finished."""
        query = f"SELECT {_COLUMNS} FROM jobs WHERE NOT done ORDER BY tries, rowid"
        with self._changed:
            job = Job(*self._changed.wait_for(lambda: self._sql.execute(query).fetchone()))
            return self.keep(job._replace(tries=job.tries + 1))

    def keep(self, job: Job, done: bool = False) -> Job:
        with self._changed:
            query = "UPDATE jobs SET run = ?, tries = ?, done = ? WHERE delivery = ?"
            self._sql.execute(query, (job.run, job.tries, done, job.delivery))
            old = f"rowid <= (SELECT max(rowid) FROM jobs) - {_KEPT_DONE}"
            self._sql.execute(f"DELETE FROM jobs WHERE done AND {old}")
        return job
